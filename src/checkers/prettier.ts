import { type Finding, SYNTAX_ERROR, unformatted } from "../model/findings.ts";
import { dependsOn } from "../project/node-package.ts";
import type { Checker } from "./checker.ts";

/** A package manager writes these, and a project that never runs Prettier on everything has no need to ignore them. */
const NOT_LOCK_FILES = "!**/{*-lock.*,npm-shrinkwrap.json}";

export const prettier: Checker = {
  name: "prettier",
  tool: "prettier",
  kind: "format",
  npm: "prettier",
  syntax: {
    valued: /^--(config|ignore-path|plugin(-search-dir)?|cache-(location|strategy)|log-?level)$/,
    dropped: /^(-[cwlu]+|--(check|write|list-different|ignore-unknown|(no-)?cache|cache-\w+|log-?level|(no-)?color))$/,
    other: /^--(file-info|find-config-path|stdin-filepath|support-info|debug-check)$/,
  },
  files: /\.([cm]?[jt]sx?|json5?|jsonc|css|scss|less|html|vue|mdx?|ya?ml|graphql)$/,
  // Plugins add languages, and it passes over a file that it does not know.
  mayRead: /\.(svelte|astro|toml|xml|svg|php|sh|sql|hbs|prisma|markdown|gql)$/,
  skipsUncovered: () => true,
  // With that plugin, ESLint runs it on the files that the project wants.
  isConfiguredIn: (folder) =>
    (folder.has(/^(\.prettierrc(\.\w+)?|prettier\.config\.[cm]?[jt]s)$/) || Boolean(folder.manifest?.prettier)) &&
    !dependsOn(folder.manifest, "eslint-plugin-prettier"),
  fix: (flags) => ["--write", ...flags.flat()],
  printFormatted: (file, flags) => [...flags.flat(), `--stdin-filepath=${file}`],
  async check({ run }, job) {
    // Without --cache, Prettier deletes its cache file, so it is pointed away from the project's.
    const cache = `--cache-location=${job.folder.project.cache.folder("prettier-unused")}`;
    const paths = job.paths.length > 0 ? job.paths : [".", NOT_LOCK_FILES];
    const result = await run([...job.flags.flat(), "--list-different", "--ignore-unknown", cache, ...paths]);
    const unparsed = [...result.stderr.matchAll(/^\[error\] (.+?): SyntaxError: (.*?)(?: \((\d+):(\d+)\))?$/gm)];
    const findings: Finding[] = [
      ...unparsed.map(([, file = "", message = "", line, column]) => ({
        ...{ file, line: Number(line) || undefined, column: Number(column) || undefined },
        ...{ rule: SYNTAX_ERROR, message, breaks: true },
      })),
      ...result.stdout.split(/\r?\n/).filter(Boolean).map(unformatted),
    ];
    // Such as a pattern that matches nothing, beside a syntax error that would explain the exit code.
    const hasOtherError = /^\[error\] (No files matching|Cannot find|Invalid configuration)/m.test(result.stderr);
    return { ...result, findings: hasOtherError ? undefined : findings };
  },
};
