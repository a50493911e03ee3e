// The checks in a package's scripts, and in the task files of Python projects.

import type { Folder } from "../../project/folder.ts";
import { callingOf } from "../../project/scripts/commands.ts";
import { delegationOf, scriptsCalledBy } from "../../project/scripts/delegation.ts";
import { acts, purposeOf, startsChecker, startsTests } from "../../project/scripts/known-commands.ts";
import { type Call, readCall, type ScriptCommand, variablesSetFor } from "../../project/scripts/statements.ts";
import { namedTasksIn } from "../../project/scripts/task-files.ts";
import { commandsIn } from "../../project/scripts/task-lines.ts";
import { isFolder, isInside } from "../../system/files.ts";
import { programName, withoutLauncher } from "./command.ts";
import type { Line, Rank } from "./line.ts";

const wordIn = (names: string): RegExp => new RegExp(`(^|[:_.,/{-])(${names})([:_.,/}-]|$)`, "i");

const MAIN =
  /^(lint|check|types?[:-]?check|check[:-]?(types|format)|(format|fmt|prettier)[:-]check|test|ci|validate|verify)$/;
const CHECKING = wordIn(
  "lint\\w*|check\\w*|types?|type?check\\w*|typing|format\\w*|fmt|style|qa|quality|static|fix|" +
    "(es|ox)lint|prettier|biome|(vue-)?tsc|mypy|(based)?pyright|ty|ruff|flake8?|pep8|black|isort",
);
/** It rewrites files, so it shows what the project checks only if nothing else does. */
const WRITING = new RegExp(`${wordIn("fix|write|apply").source}|^(format|fmt)$`);
/** Another form of a check, for some files or another purpose. */
const VARIANT = wordIn("watch|w|staged|changed|diff|report|debug|inspect|dev|commit|release|publish|update");
/** These scripts do other things too. */
const MIXED = /^(pre|post)?(tests?|ci|validate|verify|build)$|(^|:)(build|gen\w*)(:|$)/;
const OTHER_CHECKER =
  /^(pylint|pyflakes|pycodestyle|pydocstyle|pyrefly|pytype|bandit|vulture|deptry|codespell|lint-imports|yapf|tsgo|yamllint|djlint|shellcheck)$/;
/** What a task does around its checks. */
const HOUSEKEEPING =
  /^(echo|printf|true|:|\[\[?|test|set|exit|cd|rm|mkdir|touch|source|\.|which|command|cat|cp|mv|ln|find|trap|venv|git|g?make|just|pip3?|install|sync|lock|pre-commit|prek|tox|nox|-.*|)$/;
const STARTS_TESTS = /\b(py\.?test|unittest|coverage|test)\b/;

const isChecker = (words: readonly string[]): boolean =>
  startsChecker({ words: withoutLauncher(words) }) || OTHER_CHECKER.test(programName(words));

const isOnlyForChecks = (name: string): boolean => (MAIN.test(name) || CHECKING.test(name)) && !MIXED.test(name);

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
function linesOf({ scripts }: Call, rank: Rank, running: string[]): Line[] {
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

export function taskLines(top: Folder): Line[] {
  const isWanted = (label: string): boolean => (CHECKING.test(label) && !VARIANT.test(label)) || /^tests?$/.test(label);
  const tasks = [...namedTasksIn(top, isWanted)];
  return tasks.flatMap(({ name, label = "", lines, isForCi }) =>
    lines
      .flatMap((line) => {
        // Elsewhere an unset variable is simply empty.
        const hasOtherVariables = isForCi || /\b(for|read|source)\b|=["']?[$`]/.test(line);
        return commandsIn(line, top).map((each) => ({
          ...each,
          isComputed: each.isComputed || (each.hasUnset && hasOtherVariables),
        }));
      })
      .flatMap(({ cwd, written, ...command }): Line[] => {
        const { words, mayFail } = command;
        const isThere = isInside(cwd, top.top) && isFolder(cwd);
        const folder = isThere ? top.at(cwd) : top;
        command.isComputed ||= !isThere;
        const rank = isForCi ? "ci" : WRITING.test(label) ? "occasional" : "task";
        const calls = callingOf(written, Object.keys(folder.manifest?.scripts ?? {}))?.scripts;
        // A script counts by itself. Its arguments here may make it stricter.
        if (calls)
          return calls
            .filter(
              (call) =>
                call.args.length > 0 &&
                isOnlyForChecks(call.name) &&
                !WRITING.test(call.name) &&
                !command.isComputed &&
                !mayFail,
            )
            .flatMap((call) => linesOf(readCall(folder, call.name, call), rank, []));
        const text = withoutLauncher(words).join(" ");
        const isTask = tasks.some((task) => task.label === words.at(-1) && words.length <= 3 && !isChecker(words));
        // A target named `check` mostly runs the tests too.
        const isMixed = label === "check" && !name.startsWith("scripts/");
        const isStep =
          !isMixed &&
          isOnlyForChecks(label) &&
          !isTask &&
          !HOUSEKEEPING.test(programName(words)) &&
          !STARTS_TESTS.test(text);
        const source = label && !name.endsWith(label) ? `${label} in ${name}` : name;
        return [{ ...command, folder, rank, source, label: isStep || isChecker(words) ? text : undefined }];
      }),
  );
}
