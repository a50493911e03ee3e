import { join } from "node:path";
import { type Finding, SYNTAX_ERROR, unformatted } from "../model/findings.ts";
import { isFile } from "../system/files.ts";
import { repositoryOf } from "../system/git.ts";
import type { Checker, CheckJob, CheckKind, Program, Report } from "./checker.ts";
import { fromJson, nodeProgram } from "./programs.ts";

interface Diagnostic {
  check_name: string;
  description: string;
  severity: string;
  location: { path: string; lines?: { begin: number } };
}

function biome(kind: CheckKind, setting: string): Checker {
  const isOff = new RegExp(`^(  |\\t|    |\\{\\s*)"${setting}"\\s*:\\s*\\{\\s*"enabled"\\s*:\\s*false`, "m");
  return {
    name: "biome",
    tool: `biome_${kind}`,
    kind,
    files: /\.([cm]?[jt]sx?|jsonc?|css|graphql|vue|svelte|astro)$/,

    isConfiguredIn: (folder) => folder.has(/^biome\.jsonc?$/) && !isOff.test(folder.text("biome.json", "biome.jsonc")),
    program: (place) => nodeProgram("@biomejs/biome", "biome", place),
    check: (program, job) => check(program, kind, job),
  };
}

export const biomeLint = biome("lint", "linter");
export const biomeFormat = biome("format", "formatter");

async function check({ run }: Program, command: string, job: CheckJob): Promise<Report> {
  const excludes = job.keepExcludes ? ["--no-errors-on-unmatched"] : [];
  const result = await run([command, "--reporter=gitlab", "--max-diagnostics=none", ...excludes, ...job.paths]);
  // Its GitLab format gives paths from the top of the repository when it knows of one.
  const top = repositoryOf(job.folder.path) ?? job.folder.path;
  const located = (path: string): string => (isFile(join(job.folder.path, path)) ? path : join(top, path));
  const read = (all: Diagnostic[]): Finding[] => all.flatMap((each) => toFinding(each, located(each.location.path)));
  return { ...result, findings: fromJson(result.stdout, read) };
}

function toFinding({ check_name: name, description, severity, location }: Diagnostic, file: string): Finding | [] {
  if (name === "format") return description.startsWith("Formatter would") ? unformatted(file) : [];
  return {
    file,
    line: location.lines?.begin,
    rule: name === "parse" ? SYNTAX_ERROR : name.replace(/^lint\/\w+\//, ""),
    message: description,
    warning: !/^(critical|blocker)$/.test(severity) || undefined,
    breaks: name === "parse" || name.endsWith("/noUndeclaredVariables") || undefined,
  };
}
