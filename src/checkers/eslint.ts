import type { Dirent } from "node:fs";
import { join } from "node:path";
import { type Finding, SYNTAX_ERROR } from "../model/findings.ts";
import type { Folder } from "../project/folder.ts";
import { findPackage, isAtLeast } from "../project/node-package.ts";
import { type Checker, SCRIPT_FILES } from "./checker.ts";
import { fromJson } from "./json-report.ts";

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

const FLAT_CONFIG = /^eslint\.config\.[cm]?[jt]s$/;

/** Under an .eslintrc, a file on the command line is parsed as JavaScript whatever it is. */
const canSkipQuietly = (folder: Folder): boolean =>
  folder.upwards().some((each) => each.has(FLAT_CONFIG)) &&
  folder.project.env.ESLINT_USE_FLAT_CONFIG !== "false" &&
  isAtLeast(findPackage("eslint", folder)?.version ?? "0", "8.51");

export const eslint: Checker = {
  name: "eslint",
  tool: "eslint",
  kind: "lint",
  npm: "eslint",
  syntax: {
    valued:
      /^(-[cfo]|--(config|ext|rule|rulesdir|parser-options|ignore-(path|pattern)|resolve-plugins-relative-to|suppressions-location|format|output-file|cache-(location|file|strategy)|fix-type))$/,
    dropped: /^(-[fo]|--(format|output-file|(no-)?(color|cache|fix)|cache-\w+|fix-(type|dry-run)|debug|stats))$/,
    other: /^--(print-config|init|inspect-config|env-info|stdin|suppress-(all|rule)|prune-suppressions)$/,
  },
  files: SCRIPT_FILES,
  mayRead: /\.(json[c5]?|mdx?|ya?ml|toml|css|html|graphql|g[jt]s)$/,
  skipsUncovered: canSkipQuietly,
  needsConfig: true,
  isConfiguredIn: (folder) =>
    folder.has(FLAT_CONFIG) || folder.has(/^\.eslintrc(\.\w+)?$/) || Boolean(folder.manifest?.eslintConfig),
  fix: (flags) => ["--fix", ...flags.flat()],
  async check({ run }, { folder, flags, paths, origin }) {
    // Without --cache, ESLint deletes its cache file, so it is pointed away from the project's.
    const cache = `--cache-location=${folder.project.cache.folder("eslint-unused")}`;
    const skips =
      origin === "found"
        ? ["--no-error-on-unmatched-pattern", ...(canSkipQuietly(folder) ? ["--no-warn-ignored"] : [])]
        : [];
    // With only a config to go by, build output such as .next is no part of the project.
    const isIgnored = (entry: Dirent): boolean =>
      entry.isDirectory() && folder.gitIgnore.ignores(join(folder.path, entry.name), true);
    const built = paths.length === 0 && flags.length === 0 ? folder.entries.filter(isIgnored) : [];
    skips.push(...built.map(({ name }) => `--ignore-pattern=${name}/**`));
    const result = await run([
      ...flags.flat(),
      "--format=json",
      cache,
      ...skips,
      ...(paths.length > 0 ? paths : ["."]),
    ]);
    const all = fromJson(result.stdout, (files: FileResult[]) => files.flatMap(toFindings));
    const findings = all?.filter(({ message }) => origin !== "found" || !message.startsWith("File ignored"));
    const failsOnlyForIgnored = result.exitCode === 1 && all?.length && !findings?.length;
    return { ...result, exitCode: failsOnlyForIgnored ? 0 : result.exitCode, findings };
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
