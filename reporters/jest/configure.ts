import { join } from "node:path";
import { openChannel } from "../../protocol/channel.ts";
import type { JestExtra } from "../../protocol/jest.ts";
import { allOf, Selection } from "../../protocol/selection.ts";
import type { Settings } from "../../protocol/settings.ts";
import { COVERAGE_FLOOR, type RecordEvent } from "../../protocol/uses.ts";
import { exitIfHeldOpen } from "../shared/open-handles.ts";
import { type JestCoverage, withCoverage } from "./coverage.ts";
import { type Transforming, transpilingOnly } from "./transpile-only.ts";
import { type JestOutcome, serveJest } from "./trials.ts";
import type { GlobalConfig } from "./types.ts";

type JestSettings = Settings<JestExtra> & { path: string };
type Argv = { _: unknown[] } & Record<string, unknown>;

interface JestConfig {
  readConfigs(
    argv: Argv,
    projects: unknown,
  ): Promise<{ globalConfig: GlobalConfig & JestCoverage; configs: Transforming[] }>;
}

interface JestCore {
  runCLI(...args: unknown[]): Promise<JestOutcome>;
  SearchSource: { prototype: { getTestPaths(...args: unknown[]): Promise<{ tests: { path: string }[] }> } };
}

const FOR_LISTING = {
  testNamePattern: "(?!)",
  collectCoverage: false,
  updateSnapshot: "none",
  json: false,
  notify: false,
  testResultsProcessor: undefined,
  forceExit: true,
  // An obsolete snapshot is no reason for a listing to fail.
  testFailureExitCode: 0,
};

/** Puts the call's options over the command line's, and adds the reporter to whichever are configured. */
export function adjustConfigs(jestConfig: JestConfig, settings: JestSettings): void {
  const { readConfigs } = jestConfig;
  jestConfig.readConfigs = async (argv, projects) => {
    if (!settings.mutating?.requests) jestConfig.readConfigs = readConfigs;
    const testNamePattern = allOf(argv.testNamePattern, settings.extra.options.testNamePattern);
    Object.assign(argv, settings.extra.options, { watch: false, watchAll: false });
    if (settings.mutating?.requests) Object.assign(argv, { runInBand: true, maxWorkers: undefined, bail: undefined });
    if (testNamePattern) argv.testNamePattern = testNamePattern;
    if ((settings.paths.length > 0 && !settings.keepsOwnFiles) || settings.extra.filter)
      dropScriptPatterns(argv, settings.extra);
    const { globalConfig: given, ...rest } = await readConfigs(argv, projects);
    const globalConfig = settings.liftsFloor ? { ...given, coverageThreshold: undefined } : given;
    if (given.collectCoverage && given.coverageThreshold) reportFloor(settings);
    const theirs = settings.listing ? [] : (globalConfig.reporters ?? summaryReporter(globalConfig));
    const ours: [string, unknown] = [join(__dirname, "reporter.cjs"), { settingsPath: settings.path }];
    const adjusted = {
      ...globalConfig,
      ...(settings.listing && FOR_LISTING),
      ...((settings.inspect || settings.mutating) && { collectCoverage: false }),
      ...(settings.extra.coverage && withCoverage(globalConfig, settings.extra.coverage)),
      passWithNoTests: true,
      reporters: [ours, ...theirs],
      assaySettings: settings.listing ? undefined : settings.path,
    };
    const { mutating } = settings;
    const configs = rest.configs.map((each) => (mutating?.skipsTypes ? transpilingOnly(each, mutating) : each));
    return { ...rest, configs, globalConfig: Object.freeze(adjusted) };
  };
}

/** It is the quietest that explains a missed coverage floor. It came with the `seed` setting, in Jest 29.2. */
const summaryReporter = (config: GlobalConfig): [string, unknown][] => ("seed" in config ? [["summary", {}]] : []);

function reportFloor(settings: JestSettings): void {
  const send = openChannel(settings.events);
  send({ type: "floor", state: settings.liftsFloor ? "lifted" : "applies" });
  if (settings.liftsFloor || !settings.record) return;
  send({ type: "needsAllFiles", reason: COVERAGE_FLOOR });
  settings.record = { unaffected: [] };
}

function dropScriptPatterns(argv: Argv, { args, filter }: JestExtra): void {
  const isGiven = (flag: string): boolean => args.some((arg) => arg.startsWith(`--${flag}`));
  argv._ = [...argv._.filter((pattern) => args.includes(String(pattern))), ...(filter ? [filter] : [])];
  for (const flag of ["testPathPattern", "testPathPatterns", "runTestsByPath", "findRelatedTests"]) {
    if (!isGiven(flag)) delete argv[flag];
  }
}

/** Jest's own path patterns are regular expressions that ignore case. */
export function narrowFiles({ SearchSource: { prototype } }: JestCore, settings: JestSettings): void {
  const send = openChannel<RecordEvent>(settings.events);
  const { getTestPaths } = prototype;
  prototype.getTestPaths = async function (...args) {
    const selection = new Selection(settings);
    const found = await getTestPaths.apply(this, args);
    const isWanted = (path: string): boolean => selection.keepsFile(path) && !selection.skipsUnaffected(path, send);
    return { ...found, tests: found.tests.filter(({ path }) => isWanted(path)) };
  };
}

/** `runCLI` returns after the global teardown. The module's own property cannot be replaced. */
export function endingAfterFailure(core: JestCore, settings: JestSettings): JestCore {
  const runCLI: JestCore["runCLI"] = async (...args) => {
    if (settings.mutating?.requests) return serveJest(settings, () => core.runCLI(...args));
    const send = openChannel(settings.events);
    const outcome = await core.runCLI(...args).catch((error) => {
      send({ type: "threw" });
      throw error;
    });
    if (outcome.results?.success === false) exitIfHeldOpen("jest", send);
    return outcome;
  };
  return Object.create(core, { runCLI: { value: runCLI, enumerable: true } });
}
