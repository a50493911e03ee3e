import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import { isRecord } from "../assertions/json-values.ts";
import { CHECKERS } from "../checkers/registry.ts";
import { configuredCheckers } from "../checkers/run-checks.ts";
import type { Fact } from "../model/diagnosis.ts";
import { Refusal } from "../model/refusal.ts";
import { firstLine } from "../model/text.ts";
import { hasManifest, innerPackages } from "../project/folders.ts";
import { settingsFor, settingsIn, unreadableIn } from "../project/settings.ts";
import type { Workspace } from "../project/workspace.ts";
import { renderFacts } from "../render/doctor-view.ts";
import { inspectSuite } from "../runners/inspect.ts";
import { findSuites } from "../runners/suites.ts";
import { cacheFolder, cacheProblem } from "../system/cache.ts";
import { DEFAULT_TIMEOUT_SECONDS, type Limits, limitsOf } from "../system/capture.ts";
import { findOnPath } from "../system/files.ts";
import { repositoryOf } from "../system/git.ts";
import { replySchema } from "./output-schemas.ts";
import { suiteArguments } from "./suite-arguments.ts";
import { defineTool, RUNS_PROJECT_CODE } from "./tool.ts";

export const doctor = defineTool({
  name: "doctor",
  description:
    "Show the packages, runners, interpreters and checkers that Assay finds, and how to mend what is missing.",
  annotations: RUNS_PROJECT_CODE,
  input: z.object({ path: suiteArguments.path }),
  output: replySchema({}),
  async run(given, { workspace, signal }) {
    const limits = limitsOf(DEFAULT_TIMEOUT_SECONDS, signal);
    const path = await workspace.resolve(given.path ?? ".", "path", limits);
    return renderFacts([
      { name: "assay", found: `${manifest.version} on Node ${process.versions.node}` },
      { name: "root", found: workspace.root, reason: workspace.reason },
      aboutGit(path),
      { name: "cache", found: cacheFolder(""), problem: cacheProblem() },
      ...(await orProblem({ name: "settings" }, async () => aboutSettings(path, workspace))),
      ...(await orProblem({ name: "tests" }, () => aboutSuites(path, workspace, limits))),
      ...(await orProblem({ name: "checkers" }, () => aboutCheckers(path, workspace, limits))),
    ]);
  },
});

async function orProblem(subject: Fact, look: () => Promise<Fact[]>): Promise<Fact[]> {
  try {
    return (await look()).map((fact) => ({ path: subject.path, ...fact }));
  } catch (error) {
    if (error instanceof Refusal) return [{ ...subject, problem: error.message }];
    throw error;
  }
}

function aboutGit(path: string): Fact {
  const found = repositoryOf(path);
  if (!found)
    return { name: "git", found: "no repository", reason: "verify cannot tell new problems from old without one" };
  return { name: "git", found, problem: findOnPath("git") ? undefined : "git is not on PATH. Install it." };
}

function aboutSettings(path: string, workspace: Workspace): Fact[] {
  const inner = innerPackages(path, hasManifest);
  const all = [...settingsFor(path, workspace), ...inner.flatMap((folder) => settingsIn(folder, workspace))];
  // A variable's value may be a secret.
  const shown = ([key, value]: [string, unknown]): string => `${key} ${isRecord(value) ? Object.keys(value) : value}`;
  return [
    ...[path, ...inner]
      .flatMap((folder) => unreadableIn(folder, workspace))
      .map((problem) => ({ name: "settings", problem })),
    ...all.map(({ folder, place, ...keys }) => ({
      name: "settings",
      found: Object.entries(keys).map(shown).join("; "),
      reason: place,
    })),
  ];
}

async function aboutSuites(path: string, workspace: Workspace, limits: Limits): Promise<Fact[]> {
  const facts: Fact[] = [];
  for (const suite of findSuites([{ path }], { scope: path }, workspace)) {
    const subject = { path: workspace.relative(suite.home), name: suite.runner.name };
    facts.push(...(await orProblem(subject, () => inspectSuite(suite, workspace, limits))));
  }
  return facts;
}

async function aboutCheckers(path: string, workspace: Workspace, limits: Limits): Promise<Fact[]> {
  const facts: Fact[] = [];
  for (const [checker, homes] of configuredCheckers(CHECKERS, { named: [path], found: [] }, workspace)) {
    for (const home of homes.keys()) {
      const subject = { path: workspace.relative(home), name: checker.tool };
      const look = async (): Promise<Fact[]> => {
        const program = await checker.program({ home, workspace, limits });
        const { stdout, stderr, exitCode } = await program.run(["--version"]);
        if (exitCode !== 0) throw new Refusal(`It does not start: ${firstLine(stderr.trim())} Install it again.`);
        const why = checker.isConfiguredIn(home) ? "it has a config here" : "the checkers setting";
        return [
          { name: checker.tool, found: /\d+\.\d\S*/.exec(stdout)?.[0], reason: `${why}; from ${program.source}` },
        ];
      };
      facts.push(...(await orProblem(subject, look)));
    }
  }
  return facts.length > 0
    ? facts
    : [{ name: "checkers", found: "none configured", reason: "the checkers setting can name some" }];
}
