import { combineRuns } from "./combine.ts";
import { isWithin, splitId } from "./ids.ts";
import { addCounts, type SuiteSummary, type TestRun } from "./results.ts";
import { decide, isError } from "./status.ts";
import { COUNTED_AS } from "./tally.ts";
import { plural, some } from "./text.ts";

export interface ShardResult {
  file: string;
  index: number;
  count: number;
  /** What the run was asked to select. Slices of different selections make no whole. */
  selection: string;
  run: TestRun;
}

const MOST_NAMED = 10;

const nameOf = ({ index, count }: Pick<ShardResult, "index" | "count">): string => `${index}/${count}`;

/** The shards as one run. It is an error unless they are the whole of one split and `faults` is empty. */
export function mergeShards(given: readonly ShardResult[], faults: readonly string[]): TestRun {
  const { shards, gaps } = oneSplit(given);
  const problems = [...faults, ...gaps];
  const runs = withoutRepeats(shards.map(({ run }) => run));
  const run = combineRuns(runs);
  const status = decide({ parts: [run.status], hasGaps: problems.length > 0 });
  return {
    ...run,
    status,
    exitCode: status === run.status ? run.exitCode : undefined,
    message: [...problems, ...endings(shards, status === "no_tests")].join("\n") || undefined,
    // They ran side by side.
    seconds: Math.max(0, ...runs.map(({ seconds }) => seconds)),
    suites: joinSuites(run.suites),
  };
}

/** The shards of the split that most files belong to, each once, and what is wrong with the set. */
function oneSplit(given: readonly ShardResult[]): { shards: ShardResult[]; gaps: string[] } {
  const peers = (shard: ShardResult): number =>
    given.filter(({ count, selection }) => count === shard.count && selection === shard.selection).length;
  const [usual] = given.toSorted((a, b) => peers(b) - peers(a));
  if (!usual) return { shards: [], gaps: [] };
  const { count } = usual;
  const found = new Map<number, ShardResult>();
  const gaps: string[] = [];
  for (const shard of given) {
    const twin = found.get(shard.index);
    if (shard.count !== count) gaps.push(`${shard.file} is shard ${nameOf(shard)}, not one of ${count}.`);
    else if (shard.selection !== usual.selection)
      gaps.push(`${shard.file} selected other tests than ${usual.file}: ${shard.selection}, not ${usual.selection}.`);
    else if (twin) gaps.push(`Shard ${nameOf(shard)} is given twice: ${twin.file} and ${shard.file}.`);
    else found.set(shard.index, shard);
  }
  const missing: string[] = [];
  for (let index = 1; index <= count && missing.length < MOST_NAMED; index++)
    if (!found.has(index)) missing.push(nameOf({ index, count }));
  const absent = count - found.size;
  if (absent > 0)
    gaps.unshift(`Missing ${plural(absent, "shard")}: ${missing.join(", ")}${absent > MOST_NAMED ? ", …" : "."}`);
  return { shards: [...found.values()].sort((a, b) => a.index - b.index), gaps };
}

/** What the shards said of their endings, the broken ones first, and each text once. */
function endings(shards: readonly ShardResult[], isEmpty: boolean): string[] {
  const said = new Map<string, string[]>();
  for (const shard of shards.toSorted((a, b) => Number(isError(b.run.status)) - Number(isError(a.run.status)))) {
    const { status, suites } = shard.run;
    // An empty shard is not worth a message.
    const reasons = suites.flatMap(({ folder, framework, status, message }) =>
      message && (isEmpty || status !== "no_tests")
        ? `${suites.length > 1 ? `${folder} (${framework}): ` : ""}${message}`
        : [],
    );
    const reason = isError(status) ? shard.run.message : reasons.join("\n");
    const text = `${isError(status) ? ` ended as ${status}` : ""}${reason ? `: ${reason}` : ""}`;
    if (text) said.set(text, [...(said.get(text) ?? []), nameOf(shard)]);
  }
  return [...said].map(([text, names]) => `Shard ${some(names, MOST_NAMED)}${text}`);
}

/** pytest and Mocha load every file in every shard, so each reports a file that is broken or skips itself. */
function withoutRepeats(runs: readonly TestRun[]): TestRun[] {
  const earlier = new Set<string>();
  return runs.map((original) => {
    const run: TestRun = { ...structuredClone({ ...original, tests: [], failures: [] }), tests: [], failures: [] };
    const own: string[] = [];
    for (const test of original.tests) {
      const failure = test.failure === undefined ? undefined : original.failures[test.failure];
      const { file, name } = splitId(test.id);
      const isOfLoading = failure ? failure.phase === "load" : test.outcome === "skipped" && name === undefined;
      const key = isOfLoading && JSON.stringify([test.id, test.project, test.outcome]);
      if (key && earlier.has(key)) {
        const holders = run.suites.filter(({ folder }) => folder === "." || isWithin(file, folder));
        const suite = holders.findLast(({ counts }) => counts[COUNTED_AS[test.outcome]] > 0);
        for (const { counts } of suite ? [run, suite] : [run]) {
          counts[COUNTED_AS[test.outcome]]--;
          counts.total--;
        }
        continue;
      }
      if (key) own.push(key);
      run.tests.push({ ...test, failure: failure && run.failures.push(failure) - 1 });
    }
    for (const key of own) earlier.add(key);
    return run;
  });
}

function joinSuites(suites: readonly SuiteSummary[]): SuiteSummary[] {
  const joined = new Map<string, SuiteSummary>();
  for (const suite of suites) {
    const key = JSON.stringify([suite.folder, suite.framework]);
    const known = joined.get(key);
    const counts = addCounts(suite.counts, known?.counts);
    const worst = known && decide({ parts: [known.status, suite.status] }) === known.status ? known : suite;
    joined.set(key, { ...worst, counts });
  }
  return [...joined.values()];
}
