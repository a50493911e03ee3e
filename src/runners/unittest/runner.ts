import { delimiter, dirname, join, relative, resolve, sep } from "node:path";
import type { RunEvent } from "../../../protocol/events.ts";
import { allOf } from "../../../protocol/selection.ts";
import { Refusal } from "../../model/refusal.ts";
import { isNamedAs } from "../../project/ignore.ts";
import { isFile, upwards } from "../../system/files.ts";
import { namePattern, tagsPattern } from "../filters.ts";
import type { Job } from "../job.ts";
import { COMMON_OPTIONS, withSeed } from "../options.ts";
import { readCoverage } from "../python/coverage.ts";
import { PYTHON, pythonCommand, pythonVersions } from "../python/language.ts";
import { holdsTestCases, testFilesFor } from "../python/test-files.ts";
import type { Launch, Runner } from "../runner.ts";
import { decoder } from "./decoder.ts";
import { detect, isOnlyForPytest } from "./detect.ts";
import { ownCommand, usualScript } from "./entry.ts";

/** `python -m unittest`, and Django's `test` command with the project's own `TEST_RUNNER`. */
export const unittest: Runner = {
  name: "unittest",
  language: PYTHON,
  options: [...COMMON_OPTIONS.filter((name) => name !== "testTimeout"), "markers", "filter", "shard"],
  detect,
  command,
  decoder,
  versions: (place) => pythonVersions("unittest", place),
  coverage: readCoverage,
};

async function command(job: Job): Promise<Launch> {
  const { folder, options } = job;
  const entry = ownCommand(folder) ?? usualScript(folder);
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
    // Where the command names no tests, they are looked for wherever they seem to be.
    roots: args.length === 2 && args[1] === "unittest" ? importRoots([...testCaseFiles, ...named], cwd) : undefined,
    namePattern: allOf(namePattern(options), namePattern({ keywords: options.filter })),
    tagsPattern: options.markers && tagsPattern(options.markers),
    // Workers are not measured, and each costs a copy of the database.
    workers:
      options.coverage || job.listing
        ? 1
        : (options.workers ?? (job.targets.some(({ names }) => names) ? 1 : undefined)),
  };

  const { PYTHONPATH = "", ...variables } = env;
  const started = pythonCommand(job, [...pythonFlags, "-m", "assay_unittest_main"], variables);
  const theirs = PYTHONPATH.split(/(?<!^[A-Z]|[:;][A-Z]):|;/).flatMap((each) => (each ? resolve(cwd, each) : []));
  started.env.PYTHONPATH = [started.env.PYTHONPATH, ...theirs].join(delimiter);
  const plain = files.filter(isOnlyForPytest);
  const events: RunEvent[] =
    plain.length > 0 ? [{ type: "uncollected", files: plain, remedy: "Only pytest runs them." }] : [];
  return { command: started, extra, events };
}

/** The folders that these files are imported from. Discovery does not enter a folder that has no `__init__.py`. */
function importRoots(files: readonly string[], top: string): string[] {
  const rootOf = (file: string): string =>
    upwards(dirname(file), top).find((each) => !isFile(join(each, "__init__.py"))) ?? top;
  return [...new Set([top, ...files.map(rootOf)])];
}
