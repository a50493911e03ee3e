import { join, relative, sep } from "node:path";
import type { Fact } from "../../model/diagnosis.ts";
import { joinId } from "../../model/ids.ts";
import { Refusal } from "../../model/refusal.ts";
import { plain } from "../../model/text.ts";
import type { Folder } from "../../project/folder.ts";
import { digest } from "../../system/cache.ts";
import { isInside } from "../../system/files.ts";
import { reporterPath } from "../../system/installation.ts";
import { inPyproject, ownConfig, sharedConfig } from "../configs.ts";
import type { Job } from "../job.ts";
import { COMMON_OPTIONS, type RunOptions, withSeed } from "../options.ts";
import { readCoverage } from "../python/coverage.ts";
import { packageConfidence } from "../python/detect.ts";
import { PYTHON, pythonCommand, pythonVersions } from "../python/language.ts";
import { isOnlyForUnittest, testFilesFor } from "../python/test-files.ts";
import type { Detection, Launch, Runner } from "../runner.ts";
import { newerThanTested } from "../versions.ts";
import { lacksPlugin, mcpSuiteIn } from "./assertion-plugin.ts";
import { decoder } from "./decoder.ts";

const RUNS_NO_TESTS = /^(-h|-V|--(help|version|markers|fixtures(-per-test)?|setup-(only|plan)|cache-show))$/;
/** Windows allows a command line 32,767 characters. */
const MOST_TARGET_CHARACTERS = 20_000;

export const pytest: Runner = {
  name: "pytest",
  language: PYTHON,
  options: [...COMMON_OPTIONS, "markers", "filter", "shard", "config", "inspect", "mutating"],
  configs: [
    ownConfig(/^(\.?pytest\.(ini|toml)|conftest\.py)$/),
    inPyproject("pytest"),
    sharedConfig(/^(tox\.ini|setup\.cfg)$/, /^\[(tool:)?pytest\].*(\n(?!\[).*)*/gm),
  ],
  detect,
  command,
  decoder,
  versions: async (place) => [
    ...(await pythonVersions("pytest", place, "pytest")).map((fact) =>
      fact.name === "pytest" ? { ...fact, note: newerThanTested(fact.found, "9.1") } : fact,
    ),
    ...pluginFacts(place.folder),
  ],
  tracing: ({ interpreter }) => ({ key: interpreter.path, byFile: false }),
  standby: (job, { command }) => ({
    command: { ...command, args: [reporterPath("python/assay_standby.py"), importsFile(job)] },
    descriptor: 0,
    args: command.args.slice(2),
  }),
  staysUp: "forks",
  coverage: readCoverage,
};

/** An assertion that pytest collects is rerun by pytest too, since its config and conftest may set it up. */
function detect(folder: Folder): Detection {
  const suite = mcpSuiteIn(folder);
  const owns = (path: string): boolean => /\.ya?ml$/i.test(path) && isInside(path, suite ?? "");
  return { confidence: packageConfidence(folder), owns: suite && !lacksPlugin(folder) ? owns : undefined };
}

/** pytest only warns of an ini key that no plugin knows, and runs the other tests. */
function pluginFacts(folder: Folder): Fact[] {
  const problem = "The pytest config names an assertion suite, which does not run. Install pytest-assay-mcp.";
  return mcpSuiteIn(folder) && lacksPlugin(folder) ? [{ name: "mcp_suite", problem }] : [];
}

/** Where runs note the libraries that the next standby may import early. */
const importsFile = ({ folder, interpreter }: Job): string =>
  join(folder.project.cache.folder("pytest"), `${digest(JSON.stringify([folder.path, interpreter.path]))}.imports`);

async function command(job: Job): Promise<Launch> {
  const { folder, options } = job;
  refuseConflicts(options);
  // The prefix keeps a name such as `-old` or `@list` from being read as an option.
  const targets = job.targets.flatMap(({ path, names }) =>
    (names ?? [undefined]).map((name) => joinId(`.${sep}${relative(folder.path, path)}`, name && plain(name))),
  );
  const fit = targets.join(" ").length <= MOST_TARGET_CHARACTERS;
  const shownTargets = fit ? targets : [...targets.slice(0, 1), ...targets.slice(-1)];
  const args = ["-m", "pytest", "-p", "assay_plugin", ...shownTargets, ...flags(job), ...withSeed(options)];
  const extra = {
    ...{ targets, shard: options.shard, top: folder.top },
    imports: job.mayStandBy ? importsFile(job) : undefined,
    testCaseFiles: options.pattern ? [] : testFilesFor(job).filter(isOnlyForUnittest),
    mcpSuite: targets.length > 0 || options.config ? undefined : mcpSuiteIn(folder),
  };
  return { command: pythonCommand(job, args), extra };
}

function flags({ options, listing, verbosity, keepsGoing }: Job): string[] {
  const { markers, pattern, maxfail, workers, config, testTimeout } = options;
  const expressions = [options.keywords, options.testNamePattern, options.filter].filter(Boolean);
  const keywords = expressions.length > 1 ? `(${expressions.join(") and (")})` : expressions[0];
  return [
    listing && ["--collect-only", "-qq"],
    keepsGoing && "--continue-on-collection-errors",
    markers && `-m=${markers}`,
    keywords && `-k=${keywords}`,
    // pytest splits this setting as a shell would.
    pattern && `--override-ini=python_files=${pattern.replace(/['"\\]/g, "\\$&")}`,
    config && ["-c", config],
    testTimeout && `--timeout=${testTimeout / 1000}`,
    maxfail && `--maxfail=${maxfail}`,
    workers && `--numprocesses=${workers}`,
    verbosity && `-${(verbosity > 0 ? "v" : "q").repeat(Math.abs(verbosity))}`,
  ].flatMap((flag) => flag || []);
}

function refuseConflicts({ args = [], keywords, markers }: RunOptions): void {
  const idle = args.find((arg) => RUNS_NO_TESTS.test(arg));
  if (idle) throw new Refusal(`args: ${idle} runs no tests. Leave it out.`);
  // pytest keeps only the last of each.
  if (keywords && args.some((arg) => arg.startsWith("-k"))) throw new Refusal("Give keywords or -k in args, not both.");
  if (markers && args.some((arg) => arg.startsWith("-m"))) throw new Refusal("Give markers or -m in args, not both.");
}
