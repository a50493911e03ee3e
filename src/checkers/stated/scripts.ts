// The checks in a package's scripts.

import type { Folder } from "../../project/folder.ts";
import { delegationOf, scriptsCalledBy } from "../../project/scripts/delegation.ts";
import { acts, purposeOf, startsTests } from "../../project/scripts/known-commands.ts";
import { type Call, readCall, type ScriptCommand, variablesSetFor } from "../../project/scripts/statements.ts";
import type { Line, Rank } from "./line.ts";
import { CHECKING, isChecker, isOnlyForChecks, MAIN, VARIANT, WRITING } from "./names.ts";

export function scriptLines(owner: Folder): Line[] {
  const scripts = owner.manifest?.scripts ?? {};
  const names = Object.keys(scripts);
  const inCi = names.length > 0 ? namesInCi(owner) : new Set();
  const rankOf = (name: string): Rank | undefined => {
    if (MAIN.test(name)) return "main script";
    if (/^build(:|$)/.test(name) && !VARIANT.test(name)) return "build";
    if (VARIANT.test(name)) return undefined;
    if (!CHECKING.test(name)) return inCi.has(name) ? "ci" : undefined;
    const writes = WRITING.test(name) && (/fix/.test(name) || !/ --(check|list-different)\b/.test(scripts[name] ?? ""));
    return writes ? "occasional" : inCi.has(name) ? "main script" : "script";
  };
  return names.flatMap((name) => {
    const rank = rankOf(name);
    return rank ? linesOf(readCall(owner, name), rank, [`${owner.path} ${name}`]) : [];
  });
}

/** The scripts that the repository's workflows call. */
function namesInCi(owner: Folder): Set<string> {
  const workflows = owner.project.folder(owner.top).at(".github/workflows");
  const text = workflows.text(...workflows.entries.map(({ name }) => name));
  return new Set(
    [...text.matchAll(/\b(?:npm|pnpm|yarn|bun|nr) +(?:(?:run|-\S+) +)*([\w:.-]+)/g)].map(([, name = ""]) => name),
  );
}

/** `running` has the scripts of the packages on the way, which may not be called again. */
export function linesOf({ scripts }: Call, rank: Rank, running: string[]): Line[] {
  return scripts.flatMap(({ name, statements }) =>
    statements.flatMap(({ commands, text }) =>
      commands.flatMap((command, place): Line[] => {
        if (command.calls.length > 0) return command.calls.flatMap((call) => linesOf(call, rank, running));
        if (!delegationOf(command)) return [lineOf(command, { name, rank, text, isPiped: place > 0 })];
        return scriptsCalledBy(command, () => true).flatMap(({ folder, name, ...given }) => {
          const key = `${folder} ${name}`;
          const call = readCall(command.owner.at(folder), name, given);
          return running.includes(key) ? [] : linesOf(call, name === "build" ? "build" : rank, [...running, key]);
        });
      }),
    ),
  );
}

function lineOf(command: ScriptCommand, within: { name: string; rank: Rank; text: string; isPiped: boolean }): Line {
  const { words, owner, source } = command;
  const { name, text, isPiped } = within;
  const isCheck =
    isChecker(words) ||
    (isOnlyForChecks(name) && !isPiped && acts([command]) && words[0] !== "exit" && !startsTests(command));
  // As with a `pretest` that compiles.
  const isBuild =
    !isOnlyForChecks(name) && !isCheck && purposeOf({ ...source, text, commands: [command] }) === "unknown";
  return {
    ...{ words, globs: source.globs, mayFail: source.mayFail, env: variablesSetFor(command) },
    rank: isBuild ? "build" : within.rank,
    isComputed: source.isComputed || isPiped,
    folder: owner.at(command.folder),
    source: `the ${name} script`,
    label: isCheck ? text : undefined,
  };
}
