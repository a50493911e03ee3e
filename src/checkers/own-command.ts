// A check that Assay does not know, from the `commands` setting.

import { resolve } from "node:path";
import { FAILED, type Finding } from "../model/findings.ts";
import { plain, tail } from "../model/text.ts";
import type { Folder } from "../project/folder.ts";
import { isFile } from "../system/files.ts";
import type { Checker, CheckKind } from "./checker.ts";

const FINDING = /^\s*((?:[A-Za-z]:)?[^:\n]+):(\d+)(?::(\d+))?:? +(.*)$/gm;

export function ownCommand(name: string, kind: CheckKind, [program = "", ...args]: string[]): Checker {
  return {
    ...{ name: program, tool: name, kind, syntax: {}, files: /^/, takes: "config", ownArguments: args },
    isConfiguredIn: () => false,
    async check({ run }, { folder }) {
      const { exitCode, stdout, stderr } = await run(args);
      const output = plain(`${stdout}\n${stderr}`).trim();
      if (exitCode === undefined) return { stderr: output };
      const findings = findingsIn(output, folder, exitCode === 0);
      const message = `exited ${exitCode}`;
      const notes = tail(output, { characters: 1200, lines: 15 });
      // It may have stopped part of the way, or have failed for something besides the lines that it printed.
      const isUnexplained =
        exitCode !== 0 && (findings.length === 0 || /^Traceback \(most|^ {4}at .*:\d+/m.test(output));
      const failure = isUnexplained ? [{ file: ".", rule: FAILED, message, notes }] : [];
      return { exitCode, stderr, findings: [...findings, ...failure], isDecidedByExit: true };
    },
  };
}

function findingsIn(output: string, folder: Folder, isWarning: boolean): Finding[] {
  return [...output.matchAll(FINDING)]
    .filter(([, file = ""]) => isFile(resolve(folder.path, file)))
    .map(([, file = "", line, column, message = ""]) => ({
      ...{ file, line: Number(line), column: Number(column) || undefined, rule: "", message },
      warning: isWarning || undefined,
    }));
}
