// Runs of any shape, with texts that are long, or that grow when written as JSON.
import fc from "fast-check";
import type { Frame, Problem } from "../../protocol/events.ts";
import type { TestRun } from "../../src/model/results.ts";
import { Tally } from "../../src/model/tally.ts";
import { plain } from "../../src/model/text.ts";

const piece = fc.string({
  minLength: 1,
  maxLength: 8,
  unit: fc.constantFrom(
    "a",
    "b ",
    "7",
    '"',
    "\\",
    "\n",
    "\t",
    "😀",
    "\ud83d",
    "\0",
    "\u001b[31m",
    "<&",
    "]]>",
    "\uffff",
  ),
});
const repeats = (most: number) => fc.oneof(fc.constant(1), fc.integer({ min: 1, max: most }));
export const anyText = fc.tuple(piece, repeats(1500)).map(([text, times]) => text.repeat(times));

const optional = <Value>(values: fc.Arbitrary<Value>) => fc.option(values, { nil: undefined, freq: 2 });
const file = fc
  .tuple(fc.stringMatching(/^[a-c]{1,3}$/), repeats(60))
  .map(([part, depth]) => `${`${part}/`.repeat(depth)}test.py`);
const frame: fc.Arbitrary<Frame> = fc.record({
  file,
  line: fc.nat(9999),
  source: optional(anyText.map(plain)),
  values: optional(fc.dictionary(fc.stringMatching(/^[a-z]{1,9}$/), anyText, { maxKeys: 3 })),
});
const problem: fc.Arbitrary<Problem> = fc.record({
  message: anyText,
  frames: optional(fc.array(frame, { maxLength: 3 })),
  causes: optional(fc.array(fc.record({ relation: fc.constant("caused by"), message: anyText }), { maxLength: 3 })),
  diff: optional(anyText),
  output: optional(anyText),
});
const batch = fc.record({
  file,
  name: anyText.map(plain),
  outcome: fc.constantFrom("failed", "failed", "error", "passed", "skipped"),
  problem,
  retried: fc.boolean(),
  count: repeats(30),
});

export const anyRun: fc.Arbitrary<TestRun> = fc
  .record({
    batches: fc.array(batch, { maxLength: 14, size: "max" }),
    status: fc.constantFrom("passed", "failed", "error", "timeout", "crashed", "no_tests"),
    message: optional(anyText.map(plain)),
    output: anyText.map(plain),
  })
  .map(({ batches, ...rest }) => {
    const tally = new Tally({ relative: (path) => path, locate: (each) => each, tidy: plain }, Infinity);
    for (const [index, { file, name: stem, outcome, problem, retried, count }] of batches.entries()) {
      for (let n = 0; n < count; n++) {
        const name = `test_${index}_${n}[${stem}]`;
        // Only the first of a batch has the whole problem, which keeps generation quick.
        const own = n === 0 ? problem : { message: problem.message.slice(0, 200) };
        tally.add({ type: "listed", file, name, suite: "", leaf: name });
        if (retried) tally.add({ type: "retry", file, name, problem: own });
        tally.add({ type: "result", file, name, outcome, problem: own });
      }
    }
    const { counts, tests, failures, flaky, listed } = tally;
    return {
      ...rest,
      framework: "pytest",
      seconds: 1,
      suites: [],
      warnings: [],
      counts,
      tests,
      failures,
      flaky,
      listed,
    };
  });
