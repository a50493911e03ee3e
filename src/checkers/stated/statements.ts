// What a folder says of how it is checked.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { cut } from "../../model/text.ts";
import type { Folder } from "../../project/folder.ts";
import { settingsIn } from "../../project/settings.ts";
import type { CheckCommand, Checker } from "../checker.ts";
import { ownCommand } from "../own-command.ts";
import { reaches } from "../reach.ts";
import { CHECKERS } from "../registry.ts";
import type { Unrun } from "../unrun.ts";
import { commandsOf, kindOf, neverFails, programName } from "./command.ts";
import { isRoutine, type Line, RANKS } from "./line.ts";
import { hookLines } from "./pre-commit.ts";
import { scriptLines, taskLines } from "./scripts.ts";

type Stated = CheckCommand & { line: Line };

export interface Statements {
  commands: Stated[];
  unrun: Unrun[];
  /** The programs that it runs in any way, and the tools that a setting stands in for. */
  claimed: Set<string>;
}

export const statementsIn = (folder: Folder): Statements => folder.memo(statementsIn, () => read(folder));

function read(folder: Folder): Statements {
  const settings = settingsIn(folder).flatMap(({ commands = {} }) => Object.entries(commands));
  const set = settings.flatMap(([name, words]) => fromSetting(name, words, folder));
  const isSet = ({ name, tool }: Checker): boolean =>
    set.some(
      ({ checker, ...each }) =>
        checker.tool === tool || (!checker.syntax.subcommands && [checker.name, each.tool].includes(name)),
    );
  const setNames = settings.flatMap(([name, words]) => [name, words.join(" "), programName(words)]);

  const lines = [...scriptLines(folder), ...taskLines(folder), ...hookLines(folder)].filter(
    (line) => !neverFails(line),
  );
  const known = lines.flatMap((line) => commandsOf(line).map((each) => ({ ...each, line })));
  const chosen = CHECKERS.filter((checker) => !isSet(checker)).flatMap((checker) =>
    choose(known.filter((each) => each.checker === checker && !each.line.isComputed)),
  );

  // A hook or a task mostly repeats a script in other words.
  const isDone = (command: Stated): boolean =>
    isSet(command.checker) ||
    chosen.some((each) =>
      command.line.rank.endsWith("script")
        ? !command.line.isComputed && isSame(each, command)
        : each.checker === command.checker,
    );
  const unrun = lines.flatMap((line) => {
    const own = known.filter((each) => each.line === line);
    const isLeftOut = own.length > 0 ? !own.every(isDone) : Boolean(line.label) || isKnown(line);
    const isTaken = [line.label, programName(line.words)].some((name) => setNames.includes(name ?? ""));
    if (!isRoutine(line.rank) || !isLeftOut || isTaken) return [];
    const text = cut(line.label ?? line.words.join(" "), 60);
    return { text, folder: line.folder, kind: own[0]?.checker.kind ?? kindOf(`${line.source} ${text}`) };
  });
  const claimed = [
    ...lines
      .filter((line) => !line.isComputed && isRoutine(line.rank) && isKnown(line))
      .map(({ words }) => programName(words)),
    ...CHECKERS.filter(isSet).map(({ tool }) => tool),
  ];
  return { commands: [...set, ...chosen], unrun, claimed: new Set(claimed) };
}

/** Of one checker's commands: those from the first place that has any, and others that name files which those leave out. */
function choose(all: readonly Stated[]): Stated[] {
  const ranked = all.toSorted((a, b) => RANKS.indexOf(a.line.rank) - RANKS.indexOf(b.line.rank));
  // A Makefile and tox.ini that both run a checker are two ways to the same check.
  const placeOf = ({ line }: Stated): string =>
    line.rank === "task" ? `${line.source.split(" in ").at(-1)}` : line.rank;
  const chosen = ranked.filter((each) => placeOf(each) === placeOf(ranked[0] ?? each));
  for (const command of ranked.filter((each) => isRoutine(each.line.rank) && each.paths.length > 0)) {
    const paths = command.paths.map((path) => resolve(command.folder.path, path));
    if (paths.every((path) => existsSync(path) && !chosen.some((each) => reaches(each, path)))) chosen.push(command);
  }
  return chosen;
}

const isKnown = ({ words }: Line): boolean => CHECKERS.some(({ name }) => name === programName(words));

const spelled = ({ subcommand, flags, paths }: CheckCommand): string => JSON.stringify([subcommand, flags, paths]);

export const isSame = (a: CheckCommand, b: CheckCommand): boolean =>
  a.tool === b.tool && a.folder === b.folder && a.hook === b.hook && spelled(a) === spelled(b);

/** A known checker runs as it always does, so that it writes nothing and its findings keep their rules. */
function fromSetting(name: string, words: string[], folder: Folder): Stated[] {
  const source = "the commands setting";
  const line: Line = { words, folder, source, rank: "setting" };
  const isPlain = !neverFails(line) && (words[0] === programName(words) || /^(python[\d.]*|npx)$/.test(words[0] ?? ""));
  const known = isPlain ? commandsOf(line) : [];
  const kind = CHECKERS.find((each) => [each.name, each.tool].includes(name))?.kind ?? kindOf(name);
  const own = { checker: ownCommand(name, kind, words), folder, source, flags: [], paths: [] };
  return (known.length > 0 ? known : [own]).map((command) => ({
    ...{ ...command, line, isSetting: true },
    tool: known.length > 1 ? command.checker.tool : name,
  }));
}
