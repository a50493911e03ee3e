// A package script as statements, with the scripts that they call.

import { join } from "node:path";
import { quote } from "shell-quote";
import type { Folder } from "../folder.ts";
import type { Manifest } from "../node-package.ts";
import { callingOf, type NamedScript, type Program, programOf } from "./commands.ts";
import { type Shell, type ShellCommand, type Span, walkScript } from "./shell.ts";

/** A package's script, and what the command that calls it passes on. */
export interface PackageScript {
  folder: string;
  name: string;
  args?: string[];
  env?: Record<string, string>;
  /** The package whose test script the chain of calls starts from. */
  caller?: string;
}

export interface ScriptCommand extends Program, Shell {
  source: ShellCommand;
  /** The package whose script it is in. */
  owner: Folder;
  /** What its script was started through, as in `c8 npm run unit`. */
  outerWrapper: string[];
  /** The scripts of this package that it calls, and the words that call them. */
  calls: Call[];
  calling: Span;
}

/** A pipeline, or a command that stands alone. */
export interface Statement extends Span {
  text: string;
  commands: ScriptCommand[];
}

export interface Script {
  name: string;
  text: string;
  /** The last of them includes the arguments that follow its call, which `text` does not. */
  statements: Statement[];
}

/** What `npm run NAME` runs: the script, between its pre and post scripts. */
export interface Call extends Omit<NamedScript, "args"> {
  scripts: Script[];
}

interface Caller {
  env: Record<string, string>;
  wrapper: string[];
  /** The scripts that are running, which may not be called again. */
  running: string[];
  /** The arguments are words of their own after the call, not part of one as in `run-s "build -- -w"`. */
  passesArguments?: boolean;
}

/** What another package's script passes to this one. */
export type Given = Pick<PackageScript, "args" | "env">;

export const readCall = (owner: Folder, name: string, { args = [], env = {} }: Given = {}): Call =>
  owner.memo(JSON.stringify(["script", name, args, env]), () => parseCall(owner, name, { args, env }));

export function parseCall(owner: Folder, name: string, given: Given, texts = owner.manifest?.scripts ?? {}): Call {
  const { manifest } = owner;
  const names = Object.keys(texts).filter((each) => typeof texts[each] === "string");
  // Yarn dropped the pre and post scripts in version 2.
  const hasHooks = !/^yarn@(?!1\.)/.test(manifest?.packageManager ?? "");

  function call({ name, args, group }: NamedScript, caller: Caller): Call {
    const scripts = (hasHooks ? [`pre${name}`, name, `post${name}`] : [name])
      .filter((each) => names.includes(name) && names.includes(each) && !caller.running.includes(each))
      .map((each) => {
        const own = texts[each]?.trimEnd() ?? "";
        const whole = each === name && args.length > 0 ? `${own} ${quote(args)}` : own;
        const statements = read(each, whole, { ...caller, running: [...caller.running, name, each] });
        return { name: each, text: caller.passesArguments ? own : whole, statements };
      });
    return { name, scripts, group };
  }

  function read(script: string, text: string, { env: inherited, wrapper, running }: Caller): Statement[] {
    const statements: Statement[] = [];
    const callable = names.filter((each) => !running.includes(each));
    let isLost = false;
    const commandOf = (source: ShellCommand, shell: Shell): ScriptCommand => {
      const program = programOf(source.words);
      const [name, folder = "."] = program.words;
      const env = { ...shell.env, ...program.given };
      const found = shell.folder === "." && !isLost ? callingOf(source.words, callable) : undefined;
      const calling = { pos: source.spans[found?.first ?? 0]?.pos ?? 0, end: source.spans[found?.last ?? 0]?.end ?? 0 };
      const passesArguments = found?.last !== source.words.length - 1;
      const caller = { env, wrapper: [...wrapper, ...(found?.wrapper ?? [])], running, passesArguments };
      const calls = found?.scripts.map((each) => call(each, caller)) ?? [];
      const command = { ...program, source, owner, env, folder: shell.folder, outerWrapper: wrapper, calls, calling };
      if (name === undefined) Object.assign(shell.env, program.given);
      if (name === "cd") shell.folder = join(shell.folder, folder);
      isLost ||= name === "pushd" || (name === "cd" && source.isComputed);
      return command;
    };
    const env = { ...inherited, ...packageVariables(manifest, script) };
    walkScript(text, { env, folder: "." }, owner.project.env, (sources, span, shell) => {
      const commands = sources.map((source) => commandOf(source, shell));
      statements.push({ ...span, text: text.slice(span.pos, span.end), commands });
    });
    return statements;
  }

  return call({ name, args: given.args ?? [] }, { env: given.env ?? {}, wrapper: [], running: [] });
}

/** The commands that start a program, in order, with those of the scripts that they call in their place. */
export const programsIn = (within: Call | Statement): ScriptCommand[] =>
  "scripts" in within
    ? within.scripts.flatMap(({ statements }) => statements.flatMap(programsIn))
    : within.commands.flatMap((command) => (command.calls.length > 0 ? command.calls.flatMap(programsIn) : command));

/** A script's statements, in order. A call of another script is replaced by that script's statements. */
export function statementsIn({ name, scripts }: Call, skipsScript?: (name: string) => boolean): Statement[] {
  if (skipsScript?.(name)) return [];
  return scripts
    .flatMap(({ statements }) => statements)
    .flatMap((statement) => {
      const calls = statement.commands.flatMap((command) => command.calls);
      return calls.length > 0 ? calls.flatMap((call) => statementsIn(call, skipsScript)) : statement;
    });
}

/** A command's variables, without those that npm gives every script. */
export const variablesSetFor = ({ env }: Pick<Shell, "env">): Record<string, string> =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith("npm_")));

/** The variables that npm gives a script. */
export function packageVariables(manifest: Manifest | undefined, script: string): Record<string, string> {
  const { name, version, config } = manifest ?? {};
  const settings = Object.entries(Object(config)).map(([key, value]) => [`config_${key}`, value]);
  const given = [["name", name], ["version", version], ...settings].filter(([, value]) => Object(value) !== value);
  const variables = given.flatMap(([key, value]) => (value === undefined ? [] : [[`npm_package_${key}`, `${value}`]]));
  return { ...Object.fromEntries(variables), npm_lifecycle_event: script };
}
