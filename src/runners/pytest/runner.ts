import { writeFileSync } from "node:fs";
import { delimiter, join, relative, sep } from "node:path";
import { joinId } from "../../model/ids.ts";
import { Refusal } from "../../model/refusal.ts";
import type { ExitMeaning } from "../../model/status.ts";
import { plain } from "../../model/text.ts";
import { activated, findPython, installCommand, shownPython } from "../../project/python.ts";
import { cacheFolder, digest } from "../../system/cache.ts";
import { realPath } from "../../system/files.ts";
import { reporterPath } from "../../system/installation.ts";
import type { Job, Launch, Runner, RunOptions } from "../runner.ts";
import { COMMON_OPTIONS, withSeed } from "../runner.ts";
import { coverageOf } from "./coverage.ts";
import { claimFolder } from "./detect.ts";
import { inspect } from "./inspect.ts";
import { requestStacks, stacksIn } from "./stacks.ts";
import { removeStaleBytecode } from "./stale-bytecode.ts";
import { importsFile, withStandby } from "./standby.ts";

const EXIT_MEANINGS: Record<number, ExitMeaning> = {
  0: "success",
  2: "interrupted",
  3: "error",
  4: "error",
  5: "no_tests",
};
const BOILERPLATE = new RegExp(
  [
    /^=+ test session starts =+\n(?:[\w -]+(?::| --) .*\n)*(?:collected .*\n?)?/,
    /^(?:ERROR: usage: | {2}(?:inifile|rootdir): |=+ no tests ran ).*\n?/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
);
const RUNS_NO_TESTS = /^(-h|-V|--(help|version|markers|fixtures(-per-test)?|setup-(only|plan)|cache-show))$/;
const FILTERS = ["markers", "keywords", "testNamePattern", "filter", "shard"] as const;
/** Windows allows a command line 32,767 characters. */
const MOST_TARGET_CHARACTERS = 20_000;

export const pytest: Runner = {
  name: "pytest",
  language: "python",
  options: [...COMMON_OPTIONS, "markers", "filter", "shard", "config", "coverage", "changed_only"],
  signFile: /\.(ini|toml|cfg)$|^(setup\.py|manage\.py|Pipfile)$/,
  claim: claimFolder,
  reads: (file) => file.endsWith(".py"),
  testFile: /(^|\/)(test_[^/]*|[^/]*_test|conftest)\.py$/,
  supportFile: /(^|\/)conftest\.py$/,
  newestTested: "9.1",
  needsPackage: false,
  inspect,
  prepare,
};

async function prepare(job: Job): Promise<Launch> {
  const { home, workspace } = job;
  refuseConflicts(job.options);
  const python = await findPython(home, job.options.interpreter, workspace, job.limits);
  removeStaleBytecode(workspace.topOf(home));

  // The prefix keeps a name such as `-old` or `@list` from being read as an option.
  const targets = job.targets.flatMap(({ path, names }) =>
    (names ?? [undefined]).map((name) => joinId(`.${sep}${relative(home, path)}`, name && plain(name))),
  );
  const fit = targets.join(" ").length <= MOST_TARGET_CHARACTERS;
  const env = activated(python, home, workspace);
  const settings = join(job.scratch, "settings.json");
  writeFileSync(
    settings,
    JSON.stringify({
      events: job.events,
      scratch: job.scratch,
      listing: job.listing,
      names: Object.fromEntries(job.targets.flatMap(({ path, names }) => (names ? [[realPath(path), names]] : []))),
      lenient: job.lenient,
      targets,
      lifts_floor: Boolean(job.liftsFloor),
      shows_output: Boolean(job.showsOutput),
      shard: job.options.shard ?? null,
      record: !job.record
        ? null
        : {
            folder: cacheFolder("pytest"),
            // A pass counts only for runs made in the same way.
            name: digest(
              JSON.stringify([home, python.path, job.options.args, job.options.config, job.options.testTimeout]),
            ),
            select: Boolean(job.options.changed_only),
            filtered: FILTERS.some((name) => job.options[name]),
          },
      imports: job.standbys && !job.listing ? importsFile(home, python.path) : null,
      top: workspace.topOf(home),
    }),
  );
  env.ASSAY_PYTEST_SETTINGS = settings;
  const coverage = job.options.coverage && coverageOf(job, job.options.coverage);
  env.ASSAY_PYTEST_COVERAGE = coverage?.variable;
  env.PYTHONPATH = [env.PYTHONPATH, reporterPath("pytest")].filter(Boolean).join(delimiter);

  const shownTargets = fit ? targets : [...targets.slice(0, 1), ...targets.slice(-1)];
  const args = ["-m", "pytest", "-p", "assay_plugin", ...shownTargets, ...flags(job), ...withSeed(job.options)];
  const lacking = (name: string): string =>
    `${name} is not installed for ${shownPython(python, workspace)} (${python.reason}). ` +
    `Install it with: ${installCommand(name, python, home, workspace)}`;
  const command = { program: python.path, args, cwd: home, env };
  return {
    command,
    ...withStandby(command, job),
    exitMeaning: (code) => EXIT_MEANINGS[code] ?? "failure",
    stuckStacks: (tree) => requestStacks(tree, job.scratch),
    measured: coverage?.measured,
    crashStacks: stacksIn,
    quieten: (output) => output.replace(BOILERPLATE, ""),
    diagnose(output) {
      if (/No module named pytest$/.test(output)) return `${lacking("pytest")}, or pass interpreter.`;
      if (coverage && /No module named 'coverage'$/.test(output)) return lacking("coverage");
      if (/unrecognized arguments:.* --numprocesses=/.test(output)) return `workers: ${lacking("pytest-xdist")}`;
      if (/unrecognized arguments:.* --timeout=/.test(output)) return `timeout: ${lacking("pytest-timeout")}`;
      return /\+ Timeout \++$/.test(output) ? "pytest-timeout ended the process." : undefined;
    },
  };
}

function flags({ options, listing, verbosity, workspace }: Job): string[] {
  const { markers, pattern, maxfail, workers, config, testTimeout } = options;
  const expressions = [options.keywords, options.testNamePattern, options.filter].filter(Boolean);
  const keywords = expressions.length > 1 ? `(${expressions.join(") and (")})` : expressions[0];
  return [
    listing && ["--collect-only", "-qq"],
    // At the base commit, each file answers for itself.
    workspace.original && "--continue-on-collection-errors",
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
