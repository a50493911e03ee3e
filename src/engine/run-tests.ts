import { resolve } from "node:path";
import { combineRuns, revised } from "../model/combine.ts";
import { splitId } from "../model/ids.ts";
import { Refusal } from "../model/refusal.ts";
import type { Progress, TestRun } from "../model/results.ts";
import { isError } from "../model/status.ts";
import { joinLines, plural } from "../model/text.ts";
import { languagesOf } from "../project/interpreter.ts";
import type { Project } from "../project/project.ts";
import { settingsFor } from "../project/settings.ts";
import { notRunIn } from "../runners/javascript/scripts/packages.ts";
import type { RunOptions } from "../runners/options.ts";
import { DEFAULT_TIMEOUT_SECONDS, type Limits, limitsOf } from "../system/capture.ts";
import { realPath } from "../system/files.ts";
import type { Standbys } from "../system/standbys.ts";
import { Tree } from "../trees/tree.ts";
import { type Batch, type Executed, executeSuites, reachedBy } from "./execute.ts";
import { KnownAges } from "./known-ages.ts";
import { FailedTests } from "./last-failed.ts";
import { ignoredFiles, reachedByNone, uncollectedFiles } from "./named-tests.ts";
import { withScriptOutcomes } from "./outer-script.ts";
import { planSuites, type Selection } from "./plan.ts";
import { watchCommit } from "./seen-on-commit.ts";
import type { Suite, SuiteRun } from "./suite.ts";
import { suiteTime } from "./suite-time.ts";

export interface TestRequest extends Selection {
  options: RunOptions;
  listing?: boolean;
  verbosity?: number;
  /** Whether to report what passing tests print. */
  showsOutput?: boolean;
  timeoutSeconds?: number;
  /** Of a larger call that this is part of. */
  limits?: Limits;
  needsFloorVerdict?: boolean;
  excusesFailures?: boolean;
  mustRun?: Batch["mustRun"];
  onEvent?: Batch["onEvent"];
}

export interface Caller {
  project: Project;
  signal: AbortSignal;
  unabridged?: boolean;
  /** False under `--no-record`. */
  record?: boolean;
  standbys?: Standbys;
  /** From `--timeout`: the limit of a call that gives none. */
  timeoutSeconds?: number;
  onProgress?(progress: Progress): void;
}

/** What a call says of its own time limit. */
type Timing = Pick<TestRequest, "timeoutSeconds" | "path">;

export function limitsFor(
  { timeoutSeconds, path = "." }: Timing,
  { project, ...caller }: Caller,
  usualSeconds = DEFAULT_TIMEOUT_SECONDS,
): Limits {
  const set = settingsFor(project.folderOf(resolve(project.root, splitId(path).file))).find(({ timeout }) => timeout);
  return limitsOf(timeoutSeconds ?? caller.timeoutSeconds ?? set?.timeout ?? usualSeconds, caller.signal);
}

/** Runs, or lists, every suite that the request reaches in the work tree, one after another within one time limit. */
export async function runTests(request: TestRequest, caller: Caller): Promise<TestRun> {
  const { project, standbys, unabridged, onProgress } = caller;
  const { options, listing, verbosity, showsOutput, needsFloorVerdict, excusesFailures, lastFailed, nodeIds } = request;
  const limits = request.limits ?? limitsFor({ ...request, path: request.path ?? nodeIds?.[0] }, caller);
  if (options.changed_only && caller.record === false)
    throw new Refusal("changed_only needs the record, which --no-record turns off.");
  const tree = new Tree(project);
  const failedTests = new FailedTests(project);
  const suites = await planSuites(request, { tree, limits, interpreter: options.interpreter });
  if (suites.length === 0) {
    const message = failedTests.read() ? "No failures are left to rerun." : "No run is on record.";
    return { ...combineRuns([]), message: `${message} Run without last_failed.` };
  }
  refuseUnsupported(options, suites, project);

  // An expression may change an outcome, so what is kept of the tests is not told of an inspection.
  const isKept = !listing && !options.inspect;
  const asksForAll = !lastFailed && !nodeIds?.length && !request.framework;
  const batch: Batch = {
    ...{ tree, limits, options, listing, verbosity, showsOutput, needsFloorVerdict, standbys, unabridged, onProgress },
    excusesFailures,
    mustRun: request.mustRun,
    onEvent: request.onEvent,
    wholeOf: asksForAll ? realPath(resolve(project.root, request.path ?? ".")) : undefined,
    // A record that cannot be written may have missed a failure.
    record: caller.record !== false && !listing && !options.coverage && !project.cache.problem(),
    allowsMissing: lastFailed,
    followsRenames: lastFailed,
    onSuite: isKept ? (...ran) => failedTests.update(...ran) : undefined,
  };
  const store = isKept ? watchCommit(suites[0]?.folder.path ?? project.root, project, limits) : undefined;
  const run = oneResult(await executeSuites(suites, batch), batch);
  const isUsual = Object.entries(options).every(([name, value]) => value === undefined || name === "changed_only");
  const isWhole = isUsual && batch.wholeOf === project.root;
  await store?.(run, isWhole);
  if (isWhole && !listing && run.counts.unaffected === 0 && run.counts.total > 0) suiteTime(project).set(run.seconds);
  if (!options.inspect) new KnownAges(project).forgetPassed(run);
  return run;
}

/** The suites' results as one, which also says what they left out. */
function oneResult(executed: Executed, { tree, options, listing, wholeOf, allowsMissing }: Batch): TestRun {
  const { project } = tree;
  const { results, scripts, unrun } = executed;
  const reached = reachedBy(executed);
  // A suite whose tests all fell to others has nothing to say, unless none had any.
  const isIdle = ([{ step, except }, { run }]: [Suite, SuiteRun]): boolean =>
    Boolean(step?.shared || except) && run.status === "no_tests" && run.counts.total === 0;
  const shown = [...results].every(isIdle) ? [...results].slice(0, 1) : [...results].filter((each) => !isIdle(each));
  const runs = shown.map(([, result]) => result.run);
  const run = withScriptOutcomes(runs, scripts);

  const hints = new Set(run.status === "passed" ? [] : [...results.values()].flatMap((each) => each.hints ?? []));
  const mayLeaveOut = allowsMissing || options.shard || options.changed_only;
  const unreached = !mayLeaveOut && unrun === 0 && !isError(run.status) && reachedByNone(reached, project);
  const suitesUnrun = unrun > 0 && results.size > 0;
  return revised(
    { ...run, message: joinLines(unreached, ...hints, run.message) },
    { hasGaps: Boolean(unreached), suitesUnrun },
    wholeOf && unrun === 0 && notRunIn(project.folder(wholeOf), [...results.keys()]),
    !mayLeaveOut && !listing && run.status === "passed" && ignoredFiles(reached, run, project),
    ...uncollectedFiles([...results.values()]),
    suitesUnrun && `${plural(unrun, "more suite")} did not run.`,
  );
}

function refuseUnsupported(options: RunOptions, suites: readonly Suite[], { root }: Project): void {
  const { interpreter, ...others } = options;
  // In a mixed repository, a Python is plainly meant for its Python suites, and a Node for the others.
  const languages = interpreter === undefined ? undefined : languagesOf(interpreter, root);
  if (languages && !suites.some(({ runner }) => languages.includes(runner.language.name))) {
    const kind = languages.includes("python") ? "is no Node" : "is a Node";
    throw new Refusal(`interpreter: "${interpreter}" ${kind}, so it does not work with ${suites[0]?.runner.name}.`);
  }
  for (const name of Object.keys(others) as (keyof RunOptions)[]) {
    if (options[name] === undefined || name === "changed_only" || name === "retries") continue;
    const unable = suites.find(
      ({ runner }) => !(name === "coverage" ? runner.coverage : runner.options.includes(name)),
    );
    const remedy = name === "inspect" ? "" : " Leave it out, or narrow path.";
    if (unable) throw new Refusal(`${name} does not work with ${unable.runner.name}.${remedy}`);
  }
  if (suites.length > 1 && (options.coverage?.html || options.coverage?.lcov))
    throw new Refusal("Each suite would overwrite the report of the last. Give the path of one.");
}
