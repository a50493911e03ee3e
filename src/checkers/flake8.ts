import { join } from "node:path";
import { type Finding, SYNTAX_ERROR } from "../model/findings.ts";
import type { Folder } from "../project/folder.ts";
import { isEnvironment } from "../project/ignore.ts";
import { readText } from "../system/files.ts";
import { withScratch } from "../system/scratch.ts";
import type { Checker, Flag } from "./checker.ts";
import { hasFlag } from "./flags.ts";
import { hasRuffConfig } from "./ruff.ts";

const FORMAT = "%(path)s\t%(row)d\t%(col)d\t%(code)s\t%(text)s";

export const flake8: Checker = {
  name: "flake8",
  tool: "flake8",
  kind: "lint",
  isPython: true,
  syntax: {
    valued:
      /^--((append-|toml-)?config|(extend-)?exclude|filename|[\w-]+-names|builtins|per-file-ignores|format|output-file|color)$/,
    dropped: /^(-[qv]+|--(format|output-file|color|tee|count|statistics|benchmark|show-source|quiet|verbose))$/,
  },
  files: /\.py$/,
  takes: "named",
  // A project that has moved to ruff often keeps this config.
  isConfiguredIn: (folder) =>
    (folder.has(".flake8") ||
      /^\[flake8\]/m.test(folder.text("setup.cfg", "tox.ini")) ||
      folder.hasToolTable("flake8")) &&
    !hasRuffConfig(folder),
  check: ({ run }, { flags, paths, folder }) =>
    withScratch(async (scratch) => {
      // This also overrides an output file in the config.
      const report = join(scratch, "report");
      const own = [`--format=${FORMAT}`, `--output-file=${report}`];
      const result = await run([...flags.flat(), ...own, ...skipping(folder, flags), ...paths]);
      const lines = (readText(report) ?? "").matchAll(/^(.+)\t(\d+)\t(\d+)\t(\w+)\t(.*)$/gm);
      return { ...result, stderr: result.stderr || result.stdout, findings: [...lines].map(toFinding) };
    }),
};

/** flake8 would go through every installed package. The flag replaces the config's list, so it repeats that. */
function skipping(folder: Folder, flags: Flag[]): string[] {
  const installed = folder.entries.filter(
    ({ name }) => name === "node_modules" || isEnvironment(folder.at(name).entries),
  );
  if (
    installed.length === 0 ||
    hasFlag(flags, /^--(extend-exclude|(append-|toml-)?config)$/) ||
    folder.hasToolTable("flake8")
  )
    return [];
  const section = /^\[flake8\](?:(?!^\[)[\s\S])*/m.exec(folder.text("setup.cfg", "tox.ini", ".flake8"))?.[0] ?? "";
  const listed = /^extend[-_]exclude\s*[=:](.*(?:\r?\n[ \t#].*)*)/m.exec(section)?.[1]?.replace(/^\s*#.*/gm, "") ?? "";
  return [
    `--extend-exclude=${[...(listed.match(/[^\s,]+/g) ?? []), ...installed.map(({ name }) => `./${name}`)].join()}`,
  ];
}

const toFinding = ([, file = "", line, column, code = "", message = ""]: RegExpExecArray): Finding => ({
  ...{ file, line: Number(line) || undefined, column: Number(column) || undefined, message },
  rule: code === "E999" ? SYNTAX_ERROR : code,
  breaks: /^(E9\d\d|F82[123])$/.test(code) || undefined,
});
