import { join, resolve, sep } from "node:path";
import type { Finding } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import { buildOutputsFor } from "../project/build-outputs.ts";
import type { Folder } from "../project/folder.ts";
import { dependsOn } from "../project/node-package.ts";
import { pnpFileOf } from "../project/plug-n-play.ts";
import { staleBuilds } from "../project/stale-builds.ts";
import { readTsconfig, tsconfigAt } from "../project/tsconfig.ts";
import type { Captured } from "../system/capture.ts";
import { isInside } from "../system/files.ts";
import { withScratch } from "../system/scratch.ts";
import { type CheckCommand, type Checker, type CheckJob, type Program, type Report, SCRIPT_FILES } from "./checker.ts";
import { hasFlag, valuesOf, without } from "./flags.ts";
import { withBuildCopy } from "./tsc-build-copy.ts";
import { needsBuild, projectsOf } from "./tsc-projects.ts";

/** tsc has no machine format. This is the one that editors have parsed since its first version. */
const DIAGNOSTIC = /^(.+?)\((\d+),(\d+)\): error (TS\d+): (.*(?:\r?\n +.*)*)/gm;
const NO_FILE = /^error TS\d+.*(?:\r?\n +.*)*/gm;
const CANNOT_RUN = /^TS(1[01]\d\d|2304|2552)$/;
/** The checker gives some of these codes too, so a code alone does not show that parsing failed. */
const MAY_BE_SYNTAX = /^TS(1\d{3}|8\d{3}|17\d{3}|2657|2809|2819)$/;
const PROJECT = /^(-p|--project)$/;
const BUILD = /^(-b|--build)$/;

const shared = {
  kind: "types",
  syntax: {
    valued:
      /^(-p|--(project|out(Dir|File)?|declarationDir|rootDirs?|baseUrl|typeRoots|types|lib|tsBuildInfoFile|generate\w+))$/i,
    dropped:
      /^(-[wivf]|--(noEmit|emitDeclarationOnly|out(Dir|File)?|declarationDir|tsBuildInfoFile|incremental|watch|preserveWatchOutput|pretty|verbose|force|generate\w+|(extended)?diagnostics|list(Emitted)?Files|explainFiles|traceResolution|locale))$/i,
    other: /^--(clean|dry|init|showConfig|listFilesOnly|noCheck)$/i,
  },
  files: SCRIPT_FILES,
  takes: "config",
  perPackage: true,
  needsConfig: true,
  includes(outer: CheckCommand, inner: CheckCommand): boolean {
    const [all, own] = [outer, inner].map((command) => projectsOf(configsOf(command)).map(({ path }) => path));
    return Boolean(own?.length && own.every((path) => all?.includes(path)));
  },
  check,
} as const;

const uses = (folder: Folder, name: string): boolean => dependsOn(folder.manifest, name);

export const tsc: Checker = {
  ...{ ...shared, name: "tsc", tool: "tsc", npm: "typescript" },
  isConfiguredIn: (folder) => folder.has("tsconfig.json") && !uses(folder, "vue-tsc") && !uses(folder, "svelte-check"),
  async check(program, job) {
    const report = await check(program, job);
    const hasComponents = uses(job.folder, "vue") && [...job.folder.walk(4)].some((file) => file.endsWith(".vue"));
    const isBlind = hasComponents && !uses(job.folder, "vue-tsc");
    return isBlind ? { ...report, note: "tsc does not read .vue files. vue-tsc does." } : report;
  },
};

export const vueTsc: Checker = {
  ...{ ...shared, name: "vue-tsc", tool: "vue-tsc", npm: "vue-tsc" },
  replaces: ["tsc"],
  isConfiguredIn: (folder) => folder.has("tsconfig.json") && uses(folder, "vue-tsc"),
};

/** None if the command names source files instead. */
function configsOf({ flags, paths, folder }: Pick<CheckCommand, "flags" | "paths" | "folder">): string[] {
  const isBuild = hasFlag(flags, BUILD);
  if (!isBuild && paths.length > 0) return [];
  const given = [...valuesOf(flags, PROJECT), ...valuesOf(flags, BUILD), ...paths];
  const nearest = folder.nearest((each) => each.has("tsconfig.json") && each.path) ?? folder.path;
  return given.length > 0
    ? given.map((path) => tsconfigAt(resolve(folder.path, path)))
    : [join(nearest, "tsconfig.json")];
}

async function check(program: Program, job: CheckJob): Promise<Report> {
  const report = await compile(program, job);
  if (!report.findings?.some(({ rule }) => MAY_BE_SYNTAX.test(rule))) return report;
  const configs = projectsOf(configsOf(job)).map(({ path }) => ["--project", path]);
  for (const target of configs.length > 0 ? configs : [job.paths]) {
    // With this flag it only parses.
    const { stdout } = await withScratch((scratch) =>
      program.run([...target, "--listFilesOnly", "--pretty", "false", ...tracingTo(scratch, target[1])]),
    );
    const [, file] = [...stdout.matchAll(DIAGNOSTIC)].find((match) => MAY_BE_SYNTAX.test(match[4] ?? "")) ?? [];
    const shown = file && job.folder.project.relative(resolve(job.folder.path, file));
    if (shown) return { ...report, cutShort: `The syntax error in ${shown} keeps it from checking types.` };
  }
  return report;
}

async function compile(program: Program, job: CheckJob): Promise<Report> {
  const configs = configsOf(job);
  const projects = projectsOf(configs);
  const flags = without(without(job.flags, PROJECT), BUILD).flat();
  // A copy borrows its build output, whose age says nothing.
  const builds = job.tree.isCopy || needsBuild(projects) ? [] : await buildOutputsFor(job.folder, job.limits);
  const ofOthers = builds.filter(({ owner }) => !isInside(job.folder.path, owner.path));
  const own = ["--pretty", "false", ...(job.mustCover?.length || ofOthers.length > 0 ? ["--listFiles"] : [])];
  if (configs.length === 0) return reportOf([await program.run([...flags, "--noEmit", ...own, ...job.paths])], job);

  const checkAlone = (config: string, cwd?: string): Promise<Captured> =>
    withScratch((scratch) => {
      // An incremental project writes its build information even with --noEmit.
      const state = ["--incremental", "--tsBuildInfoFile", job.tree.stateFor("tsc", config + flags.join(), scratch)];
      state.push(...tracingTo(scratch, config));
      return program.run(["--project", config, ...flags, "--noEmit", ...own, ...state], { cwd });
    });
  const results: Captured[] = [];
  // Yarn finds archived packages only for files in the project's own folder.
  if (!needsBuild(projects) || pnpFileOf(job.folder.path)) {
    for (const { path } of projects) results.push(await checkAlone(path));
    const note = needsBuild(projects) ? "Project references were read from their last build." : undefined;
    const stale = ofOthers.length > 0 && staleBuilds(ofOthers, [...listedIn(results, job)], "type check");
    if (stale) throw new Refusal(stale.replace("test again", "check again"));
    return { ...reportOf(results, job), note };
  }

  // Build mode refuses most flags, so a command without it builds only what its project refers to.
  const isBuild = hasFlag(job.flags, BUILD);
  const alone = isBuild ? [] : projects.filter(({ path }) => configs.includes(path));
  const built = projects.filter((each) => !alone.includes(each));
  await withBuildCopy(projects, job, async ({ inCopy, toWorkTree, isStale }) => {
    const cwd = inCopy(job.folder.path);
    const args = [
      ...(isBuild ? flags : []),
      ...(isStale || job.mustCover?.length ? ["--force"] : []),
      "--verbose",
      ...own,
    ];
    results.push(await program.run(["--build", ...built.map(({ path }) => inCopy(path)), ...args], { cwd }));
    for (const { path } of alone) results.push(await checkAlone(inCopy(path), cwd));
    // An installed package's path leads out of the copy, so paths are made absolute first.
    const located = (text: string, file: string): string =>
      resolve(cwd, file).replaceAll(sep, "/") + text.slice(file.length);
    for (const result of results) result.stdout = toWorkTree(result.stdout.replace(DIAGNOSTIC, located));
  });
  const [, skipped] = /Skipping build of project '(.+?)' because its dependency/.exec(results[0]?.stdout ?? "") ?? [];
  const cutShort =
    skipped &&
    `${job.folder.project.relative(resolve(job.folder.path, skipped))} was not checked: it refers to a project with errors.`;
  return { ...reportOf(results, job), cutShort };
}

function reportOf(results: readonly Captured[], job: CheckJob): Report {
  const findings = new Map<string, Finding>();
  for (const { exitCode, stdout, stderr } of results) {
    const found = [...stdout.matchAll(DIAGNOSTIC)];
    // After an error in its options it checks no type.
    const refusals = [
      ...(stdout.match(NO_FILE) ?? []),
      ...found.flatMap(([text, file]) => (isConfig(file) ? text : [])),
    ];
    if (refusals.length > 0 || (exitCode !== 0 && found.length === 0) || exitCode === undefined)
      return { exitCode, stderr: refusals.join("\n") || stdout + stderr };
    for (const match of found) findings.set(match[0], toFinding(match));
  }
  const listed = listedIn(results, job);
  const uncovered = job.mustCover?.filter((file) => !listed.has(file));
  // It exits 1 or 2 by whether it would have written output.
  return { exitCode: Number(findings.size > 0), stderr: "", findings: [...findings.values()], uncovered };
}

/** The files that `--listFiles` has printed, among other lines. */
const listedIn = (results: readonly Captured[], { folder }: CheckJob): Set<string> =>
  new Set(results.flatMap(({ stdout }) => stdout.split(/\r?\n/)).map((line) => resolve(folder.path, line)));

const tracingTo = (scratch: string, config = ""): string[] =>
  Object(readTsconfig(config).compilerOptions).generateTrace ? ["--generateTrace", scratch] : [];

const isConfig = (file = ""): boolean => /[jt]sconfig[^\\/]*\.json$/.test(file);

function toFinding([, file = "", line, column, rule = "", message = ""]: RegExpExecArray): Finding {
  const breaks = CANNOT_RUN.test(rule) || undefined;
  return { file, line: Number(line), column: Number(column), rule, message, breaks };
}
