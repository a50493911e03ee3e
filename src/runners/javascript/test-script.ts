import type { Manifest } from "../../project/node-package.ts";
import { isWrapper } from "./known-commands.ts";
import { commandName, type Statement, statementsIn } from "./script-statements.ts";

/** How a package's script starts a runner. */
export interface Invocation {
  env: Record<string, string>;
  /** A command that the runner is started through, such as `c8` or `dotenv -e .env --`. */
  wrapper: string[];
  nodeFlags: string[];
  /** The word that starts the runner, and what follows it. Globs are not expanded. */
  command?: string;
  args: string[];
  /** Where a `cd` has led, from the package. */
  folder: string;
  /** The statements that are over before the runner starts, and all the others. */
  before: Statement[];
  others: Statement[];
}

/** Where a runner's name stands in a command, or -1. */
export type FindRunner = (words: readonly string[]) => number;

export const DIRECT: Invocation = {
  env: {},
  wrapper: [],
  nodeFlags: [],
  args: [],
  folder: ".",
  before: [],
  others: [],
};

/** Finds a command by the name of its executable or entry script. */
export const named =
  (pattern: RegExp): FindRunner =>
  (words) =>
    words.findIndex(
      (word, index) => pattern.test(commandName(word)) && !/^-(-config|-c|c|-project)$/.test(words[index - 1] ?? ""),
    );

/** The commands of a script, and of those that it calls, which start the runner. */
export function findInvocations(manifest: Manifest | undefined, findRunner: FindRunner, script = "test"): Invocation[] {
  const statements = statementsIn(manifest, script);
  return statements.flatMap((statement, index) =>
    statement.commands.flatMap(({ words, env, folder }): Invocation[] => {
      const at = findRunner(words);
      if (at < 0 || (at > 0 && !isWrapper(words[0]))) return [];
      const lead = words.slice(0, at);
      const node = lead.findIndex((word) => commandName(word) === "node");
      const [wrapper, nodeFlags] = node < 0 ? [lead, []] : [lead.slice(0, node), lead.slice(node + 1)];
      const before = statements.slice(0, index).filter((each) => endsBefore(each, statement));
      const others = statements.filter((each) => each !== statement && !before.includes(each));
      return [{ env, folder, wrapper, nodeFlags, command: words[at], args: words.slice(at + 1), before, others }];
    }),
  );
}

/** Of scripts that run at the same time, only the runner's own, and its pre script, come before it. */
function endsBefore({ parallel, script }: Statement, runner: Statement): boolean {
  if (parallel === "background") return false;
  return !parallel || parallel !== runner.parallel || [script, script.replace(/^pre/, "")].includes(runner.script);
}

export const findInvocation = (...args: Parameters<typeof findInvocations>): Invocation | undefined =>
  findInvocations(...args)[0];
