import { type Finding, SYNTAX_ERROR, unformatted } from "../model/findings.ts";
import { type Checker, PYTHON_FILES } from "./checker.ts";
import { hasRuffFormatConfig } from "./ruff.ts";

/** The wording changed in version 26. */
const UNPARSED = [
  /^error: cannot format (.+?): Cannot parse.*?: (\d+):(\d+): ?(.*)$/gm,
  /^error: cannot parse.*?: (.+):(\d+):(\d+)\r?\n(?:.*\r?\n){0,2}?(\w+Error: .*)?$/gm,
];
const INTERNAL_ERROR = 123;

export const black: Checker = {
  name: "black",
  tool: "black",
  kind: "format",
  isPython: true,
  syntax: {
    valued: /^--(config|include|(extend-|force-)?exclude)$/,
    dropped: /^(-[qv]|--(check|diff|(no-)?color|quiet|verbose))$/,
  },
  files: PYTHON_FILES,
  takes: "named",
  replaces: ["ruff_format"],
  isConfiguredIn: (folder) => folder.hasToolTable("black") && !hasRuffFormatConfig(folder),
  fix: (flags) => flags.flat(),
  printFormatted: (file, flags) => [...flags.flat(), "--quiet", `--stdin-filename=${file}`, "-"],
  async check({ run }, { flags, paths }) {
    // The diff names each file also where the config says `quiet`.
    const result = await run([
      ...flags.flat(),
      "--check",
      "--diff",
      "--no-color",
      ...(paths.length > 0 ? paths : ["."]),
    ]);
    const unparsed = UNPARSED.flatMap((pattern) => [...result.stderr.matchAll(pattern)]).map(toFinding);
    const files = [...result.stdout.matchAll(/^--- (.+?)(?::cell_\d+)?\t\d{4}-.*\r?\n\+\+\+ /gm)].map(
      ([, file = ""]) => file,
    );
    const isOnlySyntax =
      result.exitCode === INTERNAL_ERROR && unparsed.length === result.stderr.match(/^error: /gm)?.length;
    const findings = [...unparsed, ...[...new Set(files)].sort().map(unformatted)];
    return { ...result, exitCode: isOnlySyntax ? 1 : result.exitCode, findings };
  },
};

const toFinding = ([, file = "", line, column, message = ""]: RegExpExecArray): Finding => ({
  ...{ file, line: Number(line), column: Number(column) + 1 },
  ...{ rule: SYNTAX_ERROR, message: message || "cannot parse", breaks: true },
});
