import { basename, delimiter, dirname, join, relative, resolve, sep } from "node:path";
import { allOf } from "../../../protocol/selection.ts";
import { Refusal } from "../../model/refusal.ts";
import { some } from "../../model/text.ts";
import { isNamedAs } from "../../project/ignore.ts";
import { isFile, upwards } from "../../system/files.ts";
import { ownConfig, sharedConfig } from "../configs.ts";
import { namePattern, tagsPattern } from "../filters.ts";
import type { Job } from "../job.ts";
import { COMMON_OPTIONS, withSeed } from "../options.ts";
import { readCoverage } from "../python/coverage.ts";
import { PYTHON, pythonCommand, pythonVersions } from "../python/language.ts";
import { holdsTestCases, testFilesFor, UNITTEST_NAME } from "../python/test-files.ts";
import type { Launch, Runner } from "../runner.ts";
import { decoder } from "./decoder.ts";
import { detect, holdsPlainTests } from "./detect.ts";
import { testTaskOf, usualScript } from "./entry.ts";

/** `python -m unittest`, and Django's `test` command with the project's own `TEST_RUNNER`. */
export const unittest: Runner = {
  name: "unittest",
  language: PYTHON,
  options: [
    ...COMMON_OPTIONS.filter((name) => name !== "testTimeout"),
    "markers",
    "filter",
    "shard",
    "inspect",
    "mutating",
  ],
  configs: [
    ownConfig(/^(run_?tests?|test_?runner)\.py$/),
    sharedConfig(
      /^(Makefile|[Jj]ustfile|tox\.ini|pyproject\.toml)$/,
      /.*(-m unittest|(manage\.py|django(-admin)?) test)\b.*/g,
    ),
  ],
  detect,
  command,
  decoder,
  versions: (place) => pythonVersions("unittest", place),
  tracing: ({ interpreter }, { command }) => ({ key: [interpreter.path, command.args], byFile: false }),
  staysUp: "forks",
  coverage: readCoverage,
};

async function command(job: Job): Promise<Launch> {
  const { folder, options } = job;
  const task = testTaskOf(folder);
  const entry = task?.entries[job.step?.index ?? 0] ?? usualScript(folder);
  const { args = ["-m", "unittest"], pythonFlags = [], env = {}, cwd = folder.path } = entry ?? {};
  const forDjango = (["workers", "markers"] as const).find((name) => options[name]);
  if (forDjango && !entry?.isDjango) throw new Refusal(`${forDjango} works with Django, and not with plain unittest.`);

  const isOwn = (file: string): boolean => !isNamedAs(relative(folder.path, file).split(sep)[0] ?? "", "side");
  const files = options.pattern ? [] : testFilesFor(job).filter(isOwn);
  const testCaseFiles = files.filter(holdsTestCases);
  const named = job.targets.map(({ path }) => path).filter((path) => path.endsWith(".py"));
  const extra = {
    ...{ cwd, testCaseFiles, maxfail: options.maxfail, shard: options.shard, pattern: options.pattern },
    args: [...args, ...withSeed(options, args)],
    // With no command of the project's, a file counts by what it holds.
    moreFiles: entry ? [] : [...new Set([...testCaseFiles, ...named])].filter((file) => !isDiscovered(file, cwd)),
    isOwnScript: Boolean(entry?.isOwnScript),
    namePattern: allOf(namePattern(options), namePattern({ keywords: options.filter })),
    tagsPattern: options.markers && tagsPattern(options.markers),
    // Workers are not measured, and each costs a copy of the database.
    workers:
      options.coverage || options.mutating || job.listing
        ? 1
        : (options.workers ?? (job.targets.some(({ names }) => names) ? 1 : undefined)),
  };

  const { PYTHONPATH = "", ...variables } = env;
  const started = pythonCommand(job, [...pythonFlags, "-m", "assay_unittest_main"], variables);
  // A Makefile has colons there on any system.
  const theirs = PYTHONPATH.split(PYTHONPATH.includes(delimiter) ? delimiter : ":").filter(Boolean);
  started.env.PYTHONPATH = [started.env.PYTHONPATH, ...theirs.map((each) => resolve(cwd, each))].join(delimiter);

  const plain = [...files, ...named].filter(holdsPlainTests).map((file) => folder.project.relative(file));
  const others = job.isNarrowed || job.listing ? [] : (task?.others ?? []);
  const notes = [
    plain.length > 0 && `Not run: the plain test functions or classes in ${some(plain)}. Only pytest runs them.`,
    others.length > 0 && `Not run from ${task?.name}: ${some(others)}`,
  ];
  return { command: started, extra, events: notes.flatMap((message) => (message ? { type: "note", message } : [])) };
}

/** Discovery goes by a file's name, and does not enter a folder that has no `__init__.py`. */
const isDiscovered = (file: string, top: string): boolean =>
  UNITTEST_NAME.test(basename(file)) &&
  upwards(dirname(file), top).every((each) => each === top || isFile(join(each, "__init__.py")));
