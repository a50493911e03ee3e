import { type Finding, SYNTAX_ERROR } from "../model/findings.ts";
import { type Checker, SCRIPT_FILES } from "./checker.ts";
import { fromJson, nodeProgram } from "./programs.ts";

interface FileResult {
  filePath: string;
  messages: {
    ruleId: string | null;
    severity: number;
    message: string;
    line?: number;
    column?: number;
    fatal?: boolean;
    fix?: object;
  }[];
}

export const eslint: Checker = {
  name: "eslint",
  tool: "eslint",
  kind: "lint",
  files: SCRIPT_FILES,
  needsConfig: true,
  isConfiguredIn: (folder) =>
    folder.has(/^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/) || Boolean(folder.manifest?.eslintConfig),
  program: (place) => nodeProgram("eslint", "eslint", place),
  async check({ run }, job) {
    // Without --cache, ESLint deletes its cache file, so it is pointed away from the project's.
    const cache = `--cache-location=${job.folder.project.cache.folder("eslint-unused")}`;
    const result = await run(["--format=json", cache, ...(job.paths.length > 0 ? job.paths : ["."])]);
    const isShown = ({ message }: Finding): boolean => !(job.keepExcludes && message.startsWith("File ignored"));
    const read = (files: FileResult[]): Finding[] => files.flatMap(toFindings).filter(isShown);
    return { ...result, findings: fromJson(result.stdout, read) };
  },
};

function toFindings({ filePath, messages }: FileResult): Finding[] {
  return messages.map(({ ruleId, severity, message, line, column, fatal, fix }) => ({
    ...{ file: filePath, line, column, message },
    rule: ruleId ?? (fatal ? SYNTAX_ERROR : "eslint"),
    warning: severity < 2 || undefined,
    fixable: Boolean(fix) || undefined,
    breaks: fatal || ruleId === "no-undef" || undefined,
  }));
}
