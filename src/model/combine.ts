import { addCounts, noCounts, type SuiteSummary, type TestRun } from "./results.ts";
import { decide, type Facts } from "./status.ts";
import { joinLines, type Part, some } from "./text.ts";

/** The runs of several suites as one. */
export function combineRuns(runs: readonly TestRun[]): TestRun {
  if (runs.length === 1 && runs[0]) return runs[0];
  const status = decide({ parts: runs.map((run) => run.status) });
  const counts = runs.reduce((sum, run) => addCounts(sum, run.counts), noCounts());
  let failuresBefore = 0;
  const tests = runs.flatMap((run) => {
    const offset = failuresBefore;
    failuresBefore += run.failures.length;
    return run.tests.map((test) => (test.failure === undefined ? test : { ...test, failure: test.failure + offset }));
  });
  const suites = runs.flatMap((run) => run.suites);
  const outputs = runs.map((run) => run.output);
  return {
    status,
    framework: [...new Set(runs.map((run) => run.framework))].join(", "),
    counts,
    exitCode: runs.find((run) => run.status === status)?.exitCode,
    message: messagesOf(suites).join("\n") || undefined,
    seconds: runs.reduce((sum, run) => sum + run.seconds, 0),
    suites,
    tests,
    failures: runs.flatMap((run) => run.failures),
    measured: runs.some((run) => run.measured)
      ? runs.flatMap((run) => (run.status !== "no_tests" && run.measured) || [])
      : undefined,
    flaky: runs.flatMap((run) => run.flaky),
    listed: runs.flatMap((run) => run.listed),
    warnings: runs.flatMap((run) => run.warnings),
    output: outputs.join("\n").trim(),
  };
}

/** A run with more facts taken into its status, and the lines that explain them. */
export const revised = <Run extends TestRun>(run: Run, facts: Facts, ...lines: Part[]): Run => ({
  ...run,
  status: decide({ ...facts, parts: [run.status] }),
  message: joinLines(run.message, ...lines),
});

/** A message ends with its notes, and several suites often have the same. Those are said once. */
function messagesOf(suites: readonly SuiteSummary[]): string[] {
  const all = suites.map(({ folder, framework, command, message }) => ({
    name: `${folder} (${command ?? framework})`,
    lines: message?.split("\n") ?? [],
  }));
  const shared: string[] = [];
  for (const { lines } of all) {
    for (let last = lines.at(-1); last !== undefined; last = lines.at(-1)) {
      const alike = all.filter((each) => each.lines.at(-1) === last);
      if (alike.length < 2 || !/^[A-Z.].*\.$/.test(last)) break;
      for (const each of alike) each.lines.pop();
      shared.unshift(`${some(alike.map(({ name }) => name))}: ${last}`);
    }
  }
  return [...all.flatMap(({ name, lines }) => (lines.length > 0 ? `${name}: ${lines.join("\n")}` : [])), ...shared];
}
