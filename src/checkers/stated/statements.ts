// What a folder says of how it is checked.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isDynamicPattern } from "tinyglobby";
import { cut } from "../../model/text.ts";
import type { Folder } from "../../project/folder.ts";
import { flagName } from "../../project/scripts/commands.ts";
import { settingsIn } from "../../project/settings.ts";
import type { CheckCommand, Checker } from "../checker.ts";
import { without } from "../flags.ts";
import { ownCommand } from "../own-command.ts";
import { covers, reaches } from "../reach.ts";
import { CHECKERS } from "../registry.ts";
import type { Unrun } from "../unrun.ts";
import { commandsOf, kindOf, neverFails, programName, unwrapped, withoutLauncher } from "./command.ts";
import { isRoutine, type Line, RANKS } from "./line.ts";
import { hookLines } from "./pre-commit.ts";
import { scriptLines } from "./scripts.ts";
import { taskLines } from "./tasks.ts";

type Stated = CheckCommand & { line: Line };

export interface Statements {
  commands: Stated[];
  unrun: Unrun[];
  /** The programs that it runs in any way, as a check or not. */
  programs: Set<string>;
  /** The checkers that a setting stands in for. */
  replaced: Checker[];
}

export const statementsIn = (folder: Folder): Statements => folder.memo(statementsIn, () => read(folder));

function read(folder: Folder): Statements {
  const settings = settingsIn(folder).flatMap(({ commands = {} }) => Object.entries(commands));
  const set = settings.flatMap(([name, words]) => fromSetting(name, words, folder));
  const replaced = CHECKERS.filter(({ name, tool }) =>
    set.some(
      ({ checker, ...each }) =>
        checker.tool === tool || (!checker.syntax.subcommands && [checker.name, each.tool].includes(name)),
    ),
  );
  const setNames = settings.flatMap(([name, words]) => [name, words.join(" "), programName(words)]);

  const all = [...scriptLines(folder), ...taskLines(folder), ...hookLines(folder)]
    .filter(({ words }) => !words.some((word) => /^--(help|version)$/.test(word)))
    .map(unwrapped);
  const lines = all.filter((line) => !neverFails(line));
  const known = lines.flatMap((line) => commandsOf(line).map((each) => ({ ...each, line })));
  const chosen = CHECKERS.filter((checker) => !replaced.includes(checker)).flatMap((checker) =>
    choose(known.filter((each) => each.checker === checker && !each.line.isComputed)),
  );

  // Computed paths in a hook or a task mostly come to what another command says outright.
  const isLike = (each: Stated, { checker, flags, line }: Stated): boolean =>
    each.checker === checker &&
    !line.rank.endsWith("script") &&
    flags.every((flag) => each.flags.some((own) => flagName(own) === flagName(flag)));
  const isDone = (command: Stated): boolean =>
    replaced.includes(command.checker) ||
    chosen.some((each) => (command.line.isComputed ? isLike : covers)(each, command));
  const unrun = lines.flatMap((line) => {
    if (!isRoutine(line.rank) || [line.label, programName(line.words)].some((name) => setNames.includes(name ?? "")))
      return [];
    const own = known.filter((each) => each.line === line);
    if (own.length > 0 ? own.every(isDone) : !line.label && !isKnown(line)) return [];
    const text = cut(line.label ?? line.words.join(" "), 60);
    return { text, folder: line.folder, kind: own[0]?.checker.kind ?? kindOf(`${line.source} ${text}`) };
  });
  const programs = all.filter((line) => !line.isComputed && isRoutine(line.rank) && isKnown(line));
  return {
    commands: [...set, ...chosen],
    unrun,
    replaced,
    programs: new Set(programs.map(({ words }) => programName(words))),
  };
}

/** Of one checker's commands: those of the first rank that has any, and the routine ones that check more. */
function choose(all: readonly Stated[]): Stated[] {
  const ranked = all.flatMap(asCheck).toSorted((a, b) => RANKS.indexOf(a.line.rank) - RANKS.indexOf(b.line.rank));
  const chosen: Stated[] = [];
  for (const command of ranked) {
    const { line, paths, folder } = command;
    const absolute = paths.map((path) => resolve(folder.path, path));
    const isFirst = line.rank === ranked[0]?.line.rank;
    // A script that nothing calls may be a wish, such as `lint:strict`. It counts only for files that the others leave out.
    const isForOtherFiles = command.checker.includes
      ? !chosen.some((each) => each.checker.includes?.(each, command))
      : paths.length > 0 && absolute.every((path) => !chosen.some((each) => reaches(each, path)));
    const counts =
      isRoutine(line.rank) &&
      (line.rank !== "script" || isForOtherFiles) &&
      absolute.every((path) => existsSync(path) || isDynamicPattern(path));
    // Only `biome check` runs the assists, and projects often have it just in the script that fixes.
    const doesMore = chosen.some((each) => each.subcommand === "lint" && command.subcommand !== "lint");
    if ((isFirst || counts || doesMore) && !chosen.some((each) => covers(each, command))) chosen.push(command);
  }
  // A hook passes files that the checker would exclude by itself, so nothing takes its place.
  return chosen.filter((command, at) => command.hook || !chosen.slice(at + 1).some((later) => covers(later, command)));
}

/** A command that fixes or builds shows which files the project cares for. It does not overrule a config. */
function asCheck(command: Stated): Stated[] {
  const { checker, folder, line, flags } = command;
  if (isRoutine(line.rank)) return [command];
  const byConfig = { ...command, flags: [], paths: [] };
  if (checker.includes && folder.has("tsconfig.json") && !checker.includes(command, byConfig)) return [];
  return [{ ...command, flags: without(flags, /^--(select|only|rule)$/) }];
}

const isKnown = ({ words }: Line): boolean => CHECKERS.some(({ name }) => name === programName(words));

/** A known checker runs as it always does, so that it writes nothing and its findings keep their rules. */
function fromSetting(name: string, words: string[], folder: Folder): Stated[] {
  const source = "the commands setting";
  const line: Line = { words, folder, source, rank: "setting" };
  const known = neverFails(line) ? [] : commandsOf(line);
  const at = words.length - withoutLauncher(words).length;
  const launcher = words[0] === programName(words) ? undefined : words.slice(0, at + 1);
  const kind = CHECKERS.find((each) => [each.name, each.tool].includes(name))?.kind ?? kindOf(name);
  const own = { checker: ownCommand(name, kind, words), folder, source, flags: [], paths: [] };
  return (known.length > 0 ? known : [own]).map((command) => ({
    ...{ ...command, line, isSetting: true },
    launcher: known.length > 0 ? launcher : undefined,
    tool: known.length > 1 ? command.checker.tool : name,
  }));
}
