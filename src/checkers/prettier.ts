import { type Finding, SYNTAX_ERROR, unformatted } from "../model/findings.ts";
import type { Checker } from "./checker.ts";
import { nodeProgram } from "./programs.ts";

export const prettier: Checker = {
  name: "prettier",
  tool: "prettier",
  kind: "format",
  files: /\.([cm]?[jt]sx?|json5?|jsonc|css|scss|less|html|vue|mdx?|ya?ml|graphql)$/,

  isConfiguredIn: (folder) =>
    folder.has(/^(\.prettierrc(\.\w+)?|prettier\.config\.[cm]?[jt]s)$/) || Boolean(folder.manifest?.prettier),
  program: (place) => nodeProgram("prettier", "prettier", place),
  async check({ run }, job) {
    // Without --cache, Prettier deletes its cache file, so it is pointed away from the project's.
    const cache = `--cache-location=${job.folder.project.cache.folder("prettier-unused")}`;
    const paths = job.paths.length > 0 ? job.paths : ["."];
    const result = await run(["--list-different", "--ignore-unknown", cache, ...paths]);
    const unparsed = [...result.stderr.matchAll(/^\[error\] (.+?): SyntaxError: (.*?)(?: \((\d+):(\d+)\))?$/gm)];
    const findings: Finding[] = [
      ...unparsed.map(([, file = "", message = "", line, column]) => ({
        ...{ file, line: Number(line) || undefined, column: Number(column) || undefined },
        ...{ rule: SYNTAX_ERROR, message, breaks: true },
      })),
      ...result.stdout.split(/\r?\n/).filter(Boolean).map(unformatted),
    ];
    return { ...result, findings };
  },
};
