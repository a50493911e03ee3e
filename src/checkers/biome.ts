import { parse } from "jsonc-parser";
import { type Finding, SYNTAX_ERROR, UNFORMATTED, unformatted } from "../model/findings.ts";
import type { Folder } from "../project/folder.ts";
import { findPackage, isAtLeast } from "../project/node-package.ts";
import type { Captured } from "../system/capture.ts";
import type { Checker, CheckJob, Flag, Program, Report } from "./checker.ts";
import { hasFlag, without } from "./flags.ts";

/** Its GitLab report lacks the unformatted files in version 2.1, and its JSON is not stable. */
const ANNOTATION = /^::(\w+) title=([^,]*),file=([^,]*),line=(\d+),endLine=\d+,col=(\d+),endColumn=\d+::(.*?)\r?$/;

const CONFIG = /^\.?biome\.jsonc?$/;
const PARTS = /^--(formatter|linter|assists?|organize-imports)-enabled$/;
/** Those that `biome format` takes too. */
const FOR_FILES = /^--(config-path|vcs-[\w-]+|files-[\w-]+|indent-\w+|line-\w+|quote-\w+|semicolons)$/;

/** A part that is off at the top may be on for a language or in an override. */
function isOn(folder: Folder, part: string): boolean {
  const name = folder.entries.find((entry) => CONFIG.test(entry.name))?.name;
  if (!name) return false;
  const turnsOn = (value: unknown): boolean =>
    typeof value === "object" && (Object(value)[part]?.enabled === true || Object.values(Object(value)).some(turnsOn));
  const config = parse(folder.text(name));
  return config?.[part]?.enabled !== false || turnsOn(config);
}

const shared = {
  name: "biome",
  npm: "@biomejs/biome",
  files: /\.([cm]?[jt]sx?|jsonc?|css|graphql|vue|svelte|astro)$/,
  mayRead: /\.(html|md|ya?ml|grit|gql)$/,
  skipsUncovered: () => true,
};
const syntax = {
  valued: /^--(config-path|vcs-root|reporter(-file)?|max-diagnostics|colors|since|threads|log-[\w-]+)$/,
  dropped:
    /^--(write|fix|unsafe|apply(-unsafe)?|suppress|reporter(-file)?|max-diagnostics|colors|verbose|watch|use-server|staged|changed|since|threads|log-[\w-]+)$/,
};

export const biomeLint: Checker = {
  ...shared,
  tool: "biome_lint",
  kind: "lint",
  syntax: { ...syntax, subcommands: /^(check|ci|lint)$/ },
  isConfiguredIn: (folder) => isOn(folder, "linter") || isOn(folder, "assist"),
  fix: (flags) => ["check", "--write", ...onlyLinting(flags)],
  // Only `check` runs the assists, such as the order of imports.
  check: (program, job) =>
    check(
      program,
      job,
      job.subcommand === "lint" ? ["lint", ...job.flags.flat()] : ["check", ...onlyLinting(job.flags)],
      isOn(job.folder, "linter"),
    ),
};

const onlyLinting = (flags: Flag[]): string[] => [
  ...without(flags, /^--formatter-enabled$/).flat(),
  "--formatter-enabled=false",
];

export const biomeFormat: Checker = {
  ...shared,
  tool: "biome_format",
  kind: "format",
  syntax: { ...syntax, subcommands: /^(check|ci|format)$/, other: /^--formatter-enabled=false$/ },
  isConfiguredIn: (folder) => isOn(folder, "formatter"),
  fix: (flags) => ["format", "--write", ...forFiles(flags)],
  printFormatted: (file, flags) => ["format", ...forFiles(flags), `--stdin-file-path=${file}`],
  check(program, job) {
    const { folder, flags, subcommand = "format" } = job;
    if (subcommand === "format") return check(program, job, ["format", ...flags.flat()], false);
    const assists = isAtLeast(findPackage(shared.npm, folder)?.version ?? "2", "2") ? "assist" : "organize-imports";
    const own = without(flags, /^--(only|skip|enforce-assist)$/).filter(
      (flag) => !hasFlag([flag], PARTS) || hasFlag([flag], /formatter/),
    );
    return check(program, job, ["check", ...own.flat(), "--linter-enabled=false", `--${assists}-enabled=false`], false);
  },
};

const forFiles = (flags: Flag[]): string[] => flags.filter((flag) => hasFlag([flag], FOR_FILES)).flat();

/** A part that the config turns off finds no file, which is an error only where `needsFiles`. */
async function check({ run }: Program, job: CheckJob, command: string[], needsFiles: boolean): Promise<Report> {
  const allowsNone = job.origin === "found" || (job.origin === "stated" && !needsFiles);
  const unmatched = allowsNone && !command.includes("--no-errors-on-unmatched") ? ["--no-errors-on-unmatched"] : [];
  const result = await run([...command, "--reporter=github", "--max-diagnostics=none", ...unmatched, ...job.paths]);
  // A syntax error comes once for each part that met it.
  const findings = [...new Set(result.stdout.split("\n"))].flatMap(toFinding);
  // It reports a config that it refuses in the same form.
  const refusal = findings.find(
    ({ rule, warning }) => !warning && /^(deserialize|configuration|internalError\/.*)$/.test(rule),
  );
  if (!refusal)
    await markFixable(findings, (files) => run([...command, "--colors=off", "--max-diagnostics=100", ...files]));
  return {
    ...result,
    findings: refusal ? undefined : findings,
    stderr: refusal ? `${refusal.file}: ${refusal.message}` : result.stderr,
  };
}

const MOST_ASKED_FILES = 30;

/** Only its report for people says which rules have a safe fix. */
async function markFixable(
  findings: readonly Finding[],
  report: (files: string[]) => Promise<Captured>,
): Promise<void> {
  const ofRules = findings.filter(({ rule, fixable }) => !fixable && rule !== UNFORMATTED && rule !== SYNTAX_ERROR);
  const files = [...new Set(ofRules.map(({ file }) => file.replace(/^-/, "./-")))].slice(0, MOST_ASKED_FILES);
  if (files.length === 0) return;
  const { stdout, stderr } = await report(files);
  const entries = (stdout + stderr).split(/^(?=\S.* ━)/m).filter((entry) => /^ +i Safe fix/m.test(entry));
  const rules = new Set(entries.map((entry) => / lint\/\w+\/(\w+) /.exec(entry)?.[1]));
  for (const finding of ofRules) if (rules.has(finding.rule)) finding.fixable = true;
}

function toFinding(annotation: string): Finding | [] {
  const decoded = ANNOTATION.exec(annotation)?.map((text) => text.replace(/%(25|0D|0A|3A|2C)/g, decodeURIComponent));
  if (!decoded) return [];
  const [, level, name = "", file = "", line, column, message = ""] = decoded;
  if (name === "format") return message.startsWith("Formatter would") ? unformatted(file) : [];
  return {
    ...{ file, line: Number(line), column: Number(column), message },
    rule: name === "parse" ? SYNTAX_ERROR : name.replace(/^(lint|assist)\/\w+\//, ""),
    fixable: /^(assist\/|organizeImports$)/.test(name) || undefined,
    warning: level !== "error" || undefined,
    breaks: name === "parse" || name.endsWith("/noUndeclaredVariables") || undefined,
  };
}
