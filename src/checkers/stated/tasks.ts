// The checks in task files, such as a Makefile or tox.ini, and in the steps of CI.

import type { Folder } from "../../project/folder.ts";
import { callingOf } from "../../project/scripts/commands.ts";
import { readCall } from "../../project/scripts/statements.ts";
import { namedTasksIn } from "../../project/scripts/task-files.ts";
import { commandsIn } from "../../project/scripts/task-lines.ts";
import { isFolder, isInside } from "../../system/files.ts";
import { programName, withoutLauncher } from "./command.ts";
import type { Line } from "./line.ts";
import { CHECKING, isChecker, isOnlyForChecks, VARIANT, WRITING } from "./names.ts";
import { linesOf } from "./scripts.ts";

/** What a task does around its checks. */
const HOUSEKEEPING =
  /^(echo|printf|true|:|\[\[?|test|set|exit|cd|rm|mkdir|touch|source|\.|which|command|cat|cp|mv|ln|find|trap|venv|git|g?make|just|pip3?|install|sync|lock|pre-commit|prek|tox|nox|-.*|)$/;
const STARTS_TESTS = /\b(py\.?test|unittest|coverage|test)\b/;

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
