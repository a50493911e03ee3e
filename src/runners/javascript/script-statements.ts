// A package script as statements, with the scripts that they call.
import { basename, join } from "node:path";
import picomatch from "picomatch";
import { quote } from "shell-quote";
import type { Manifest } from "../../project/node-package.ts";
import { attempt } from "../../system/files.ts";
import { type Shell, type ShellCommand, type Span, walkScript } from "./shell-script.ts";

export interface Program {
  /** From the program's name on. */
  words: string[];
  /** The variables that are set for it alone. */
  given: Record<string, string>;
  /** It came after `npm`, `pnpm` or `yarn`. */
  viaManager: boolean;
}

export interface ScriptCommand extends Program, Shell {
  source: ShellCommand;
  /** The scripts of this package that it calls. */
  calls: Call[];
}

/** A pipeline, or a command that stands alone. */
export interface Statement extends Span {
  text: string;
  commands: ScriptCommand[];
}

export interface Script {
  name: string;
  text: string;
  statements: Statement[];
}

/** What `npm run NAME` runs: the script, between its pre and post scripts. */
export interface Call {
  name: string;
  scripts: Script[];
  /** Calls that run at the same time share this. */
  group?: number;
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const PASS_THROUGH = /^(cross-env(-shell)?|env|export|npx|pnpx|pnpm|yarn|npm|exec|run|--|--no-install|-y)$/;
const SCRIPT_RUNNER = /^(run-[sp]|npm-run-all2?)$/;
const OTHER_PACKAGE = /^(-ws?|--workspaces?|--prefix)(=|$)/;

export const commandName = (word = ""): string => basename(word).replace(/\.([cm]?js|cmd|exe)$/, "");

type Named = Pick<Call, "name" | "group"> & { args: string[] };

export function readCall(manifest: Manifest | undefined, name: string): Call {
  const texts = manifest?.scripts ?? {};
  // Yarn dropped the pre and post scripts in version 2.
  const hasHooks = !/^yarn@(?!1\.)/.test(manifest?.packageManager ?? "");

  function call({ name, args, group }: Named, env: Record<string, string>, callers: string[]): Call {
    const names = typeof texts[name] !== "string" ? [] : hasHooks ? [`pre${name}`, name, `post${name}`] : [name];
    const scripts = names
      .filter((each) => typeof texts[each] === "string" && !callers.includes(each))
      .map((each) => {
        const text = `${texts[each]} ${each === name ? quote(args) : ""}`.trim();
        return { name: each, text, statements: read(each, text, env, [...callers, name, each]) };
      });
    return { name, scripts, group };
  }

  function read(script: string, text: string, given: Record<string, string>, callers: string[]): Statement[] {
    const statements: Statement[] = [];
    const env = { ...given, ...packageVariables(manifest, script) };
    let isLost = false;
    walkScript(text, { env, folder: "." }, (sources, span, shell) => {
      const commands = sources.map((source) => {
        const program = programOf(source.words);
        const command = { ...program, source, env: { ...shell.env, ...program.given }, folder: shell.folder };
        if (program.words.length === 0) Object.assign(shell.env, program.given);
        if (program.words[0] === "cd") shell.folder = join(shell.folder, program.words[1] ?? ".");
        isLost ||= program.words[0] === "pushd" || (program.words[0] === "cd" && source.isComputed);
        const named = command.folder === "." && !isLost ? namedBy(program, texts) : [];
        const calls = named.filter(({ name }) => !callers.includes(name));
        return { ...command, calls: calls.map((each) => call(each, command.env, callers)) };
      });
      statements.push({ ...span, text: text.slice(span.pos, span.end), commands });
    });
    return statements;
  }

  return call({ name, args: [] }, {}, []);
}

/** The commands that start a program, in order, with those of the scripts that they call in their place. */
export const programsIn = (within: Call | Statement): ScriptCommand[] =>
  "scripts" in within
    ? within.scripts.flatMap(({ statements }) => statements.flatMap(programsIn))
    : within.commands.flatMap((command) => (command.calls.length > 0 ? command.calls.flatMap(programsIn) : command));

/** The variables that npm gives a script. */
export function packageVariables(manifest: Manifest | undefined, script: string): Record<string, string> {
  const { name, version, config } = manifest ?? {};
  const settings = Object.entries(Object(config)).map(([key, value]) => [`config_${key}`, value]);
  const given = [["name", name], ["version", version], ...settings].filter(([, value]) => Object(value) !== value);
  const variables = given.flatMap(([key, value]) => (value === undefined ? [] : [[`npm_package_${key}`, `${value}`]]));
  return { ...Object.fromEntries(variables), npm_lifecycle_event: script };
}

/** A command without its assignments, and without the words that only start the rest. */
export function programOf(all: readonly string[]): Program {
  const program: Program = { words: [...all], given: {}, viaManager: false };
  for (const word of all) {
    const [, variable, value = ""] = ASSIGNMENT.exec(word) ?? [];
    const isManagers = program.viaManager && /^(-s|--silent|--if-present|run-script)$/.test(word);
    if (variable) program.given[variable] = value;
    else if (!PASS_THROUGH.test(word) && !isManagers) break;
    program.viaManager ||= /^(npm|pnpm|yarn)$/.test(word);
    program.words.shift();
  }
  return program;
}

/** The scripts that a command names. */
function namedBy({ words, viaManager }: Program, scripts: Record<string, string>): Named[] {
  const [first = "", ...rest] = words;
  const names = Object.keys(scripts);
  if (SCRIPT_RUNNER.test(first)) {
    let group = first === "run-p" ? -1 : undefined;
    return rest.flatMap((word, at) => {
      if (/^(-p|--parallel)$/.test(word)) group = at;
      if (/^(-s|--sequential|--serial)$/.test(word) && first !== "run-p") group = undefined;
      const [pattern = "", ...args] = word.split(" ").filter((each) => each !== "--");
      const asPath = (name: string): string => name.replaceAll(":", "/");
      const matching = names.filter((name) => pattern && picomatch.isMatch(asPath(name), asPath(pattern)));
      return matching.map((name) => ({ name, args, group }));
    });
  }
  const dashes = rest.includes("--") ? rest.indexOf("--") : rest.length;
  if (!viaManager || rest.slice(0, dashes).some((word) => OTHER_PACKAGE.test(word))) return [];
  const args = rest.filter((word, at) => at > dashes || (at < dashes && !/^(-s|--silent|--if-present)$/.test(word)));
  if (Object.hasOwn(scripts, first)) return [{ name: first, args }];
  // pnpm runs all that match a /pattern/, at the same time.
  const pattern = attempt(() => new RegExp(/^\/(.+)\/$/.exec(first)?.[1] ?? "(?!)"));
  return names.filter((name) => pattern?.test(name)).map((name) => ({ name, args, group: 0 }));
}
