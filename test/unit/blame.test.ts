// The search for culprits, against made-up tests.
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Blame, findCulprits, OutOfTime } from "../../src/model/blame.ts";
import type { Suspect, TryOutcome } from "../../src/model/culprit-search.ts";
import { hunksBetween, spanOf, splitLines, withUndone } from "../../src/model/hunks.ts";
import { maskedSource } from "../../src/model/secrets.ts";
import { budgetFor, sizeOf } from "../../src/render/budget.ts";
import { renderVerdict } from "../../src/render/verdict-view.ts";
import { holdsForAll } from "../support/properties.ts";

type Behaviour = (isUndone: (hunk: number) => boolean) => TryOutcome;

const SEEDED = { seed: Number(process.env.ASSAY_TEST_SEED ?? 1), numRuns: 300 };
const evenly = (count: number): Suspect[] => Array.from({ length: count }, (_, hunk) => ({ hunk, weight: 1 }));
const needing =
  (...faults: number[]): Behaviour =>
  (isUndone) =>
    faults.every(isUndone) ? "passed" : "failed";

async function blame(suspects: Suspect[], tests: Record<string, Behaviour>, mostRuns = Infinity) {
  const found: Blame<number> = { mendings: [], unexplained: [] };
  let runs = 0;
  const run = async (undone: readonly number[], ids: readonly string[]) => {
    if (++runs > mostRuns) throw new OutOfTime();
    return new Map(ids.map((id) => [id, tests[id]?.((hunk) => undone.includes(hunk)) ?? "missing"]));
  };
  const experiment = { run, suspectsFor: () => suspects, isRaisedIn: () => false, waitLonger: () => false };
  await findCulprits(Object.keys(tests), experiment, found);
  return { ...found, runs, sets: found.mendings.map(({ hunks }) => hunks.toSorted((a, b) => a - b)) };
}

/** Suspects with any weights, and their hunks in some order. */
const changes = fc
  .array(fc.record({ weight: fc.integer({ min: 1, max: 100 }), isSetAside: fc.boolean(), isInTests: fc.boolean() }), {
    minLength: 6,
    maxLength: 24,
  })
  .map((all) => all.map((each, hunk) => ({ ...each, hunk })))
  .chain((suspects) => {
    const order = fc.shuffledSubarray([...suspects.keys()], { minLength: suspects.length });
    return fc.record({ suspects: fc.constant(suspects), order });
  });

test("whatever the guesses, it finds exactly the faults that a test needs undone", () =>
  fc.assert(
    fc.asyncProperty(changes, fc.integer({ min: 1, max: 3 }), async ({ suspects, order }, count) => {
      const faults = order.slice(0, count).sort((a, b) => a - b);
      expect((await blame(suspects, { a: needing(...faults) })).sets).toEqual([faults]);
    }),
    SEEDED,
  ));

test("hunks that only work together are not named beside the fault", () =>
  fc.assert(
    fc.asyncProperty(changes, fc.integer({ min: 2, max: 5 }), async ({ suspects, order }, size) => {
      const [fault = 0, ...rename] = order.slice(0, size + 1);
      const a: Behaviour = (isUndone) =>
        rename.some(isUndone) && !rename.every(isUndone) ? "broken" : needing(fault)(isUndone);
      expect((await blame(suspects, { a })).sets).toEqual([[fault]]);
    }),
    SEEDED,
  ));

test("however a test behaves, a set that is named passes, and no longer does without any one hunk", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom<TryOutcome>("passed", "failed", "broken", "missing", "stopped"), {
        minLength: 64,
        maxLength: 64,
      }),
      async (table) => {
        const outcome = (hunks: number[]): TryOutcome =>
          hunks.length === 0 ? "failed" : (table[hunks.reduce((sum, hunk) => sum + 2 ** hunk, 0)] ?? "failed");
        const { sets, unexplained } = await blame(evenly(6), { a: (is) => outcome([0, 1, 2, 3, 4, 5].filter(is)) });
        expect(sets.length + unexplained.length).toBe(1);
        for (const set of sets) {
          expect(outcome(set)).toBe("passed");
          expect(set.map((_, at) => outcome(set.toSpliced(at, 1)))).not.toContain("passed");
        }
      },
    ),
    SEEDED,
  ));

test("one fault among 16 takes a bisection, and one try if it is the likeliest by far", async () => {
  const tests = (fault: number) => ({ a: needing(fault), b: needing(fault), c: needing(fault) });
  const likely = evenly(16).with(11, { hunk: 11, weight: 100 });
  const { runs: fewest } = await blame(likely, tests(11));
  // The whole change, the try, and four repeats.
  expect(fewest).toBe(6);
  for (let fault = 0; fault < 16; fault++)
    expect((await blame(evenly(16), tests(fault))).runs).toBeLessThan(fewest + 6);
});

test("each of two faults gets the tests that it mends, and a test that needs both gets both", async () => {
  const { mendings } = await blame(evenly(8), { a: needing(2), b: needing(6), c: needing(2), d: needing(2, 6) });
  expect(mendings.map(({ hunks, tests }) => [hunks.toSorted(), tests])).toEqual([
    [[2], ["a", "c"]],
    [[6], ["b"]],
    [[2, 6], ["d"]],
  ]);
});

test("a test that needs one of two faults undone is not put down to both", async () => {
  const { mendings } = await blame(evenly(8), { a: needing(2, 6), b: needing(6), c: needing(2, 6), d: needing(2) });
  expect(mendings.map(({ hunks, tests }) => [hunks.toSorted(), tests])).toEqual([
    [
      [2, 6],
      ["a", "c"],
    ],
    [[6], ["b"]],
    [[2], ["d"]],
  ]);
});

test("a source hunk is preferred to the test's own edit, even where undoing all the sources does not mend", async () => {
  const suspects = evenly(4).with(0, { hunk: 0, weight: 100, isInTests: true });
  const a: Behaviour = (isUndone) => (isUndone(0) || (isUndone(3) && !isUndone(1)) ? "passed" : "failed");
  expect((await blame(suspects, { a })).sets).toEqual([[3]]);
});

test("the hunk that adds a test, and the code that the test needs, are kept", async () => {
  const a: Behaviour = (isUndone) => (isUndone(1) ? "missing" : isUndone(0) ? "broken" : needing(3)(isUndone));
  expect((await blame(evenly(5), { a })).sets).toEqual([[3]]);
  const never = await blame(evenly(5), { a: (isUndone) => (isUndone(1) ? "missing" : "failed") });
  expect(never).toMatchObject({ sets: [], unexplained: [{ why: "not mended", tests: ["a"] }] });
});

test("a test that passes every second, third or fourth time gets no culprit", async () => {
  for (const period of [2, 3, 4])
    for (let phase = 0; phase < period; phase++) {
      let calls = 0;
      const { sets, unexplained } = await blame(evenly(4), {
        a: () => (calls++ % period === phase ? "passed" : "failed"),
      });
      expect(sets).toEqual([]);
      expect(unexplained[0]?.why).toMatch(/flaky|not repeated/);
    }
});

test("a flaky test is not counted among those that a true culprit mends", async () => {
  let calls = 0;
  const flaky: Behaviour = () => (calls++ === 0 ? "failed" : "passed");
  expect(await blame(evenly(4), { a: needing(2), flaky })).toMatchObject({
    mendings: [{ hunks: [2], tests: ["a"] }],
    unexplained: [{ why: "flaky", tests: ["flaky"] }],
  });
});

test("when time runs out nothing unconfirmed is named, and the fault is among the suspects", async () => {
  const { runs } = await blame(evenly(16), { a: needing(9) });
  const counts: number[] = [];
  for (let most = 0; most < runs; most++) {
    const { sets, unexplained } = await blame(evenly(16), { a: needing(9) }, most);
    expect(sets).toEqual([]);
    expect(unexplained).toEqual([{ why: "out of time", tests: ["a"], suspects: expect.arrayContaining([9]) }]);
    counts.push(unexplained[0]?.suspects?.length ?? 0);
  }
  expect([counts[0], counts.at(-1)]).toEqual([16, 1]);
});

test("undoing every hunk gives the base's bytes, and undoing none today's", () => {
  const content = fc.array(fc.constantFrom("a\n", "b\r\n", "\xe9\xff\n", "\n", "c")).map((lines) => lines.join(""));
  holdsForAll(fc.tuple(content, content), ([before, after]) => {
    const hunks = hunksBetween(before, after);
    expect([withUndone(after, hunks), withUndone(after, [])]).toEqual([before, after]);
    const { length } = splitLines(after);
    for (const { line, end = line } of hunks.map((hunk) => spanOf(hunk, length)))
      expect(line >= 1 && line <= end && end <= Math.max(1, length)).toBe(true);
  });
});

test("git's hunks are used only where they fit the bytes", () => {
  const [before, after] = ["a\n", "a\na\n"];
  expect(hunksBetween(before, after, [{ oldFirst: 0, removed: 0, first: 1, added: 1 }])[0]?.at).toBe(0);
  expect(withUndone(after, hunksBetween(before, after, [{ oldFirst: 1, removed: 1, first: 1, added: 1 }]))).toBe(
    before,
  );
});

test("secrets in a hunk are masked, and code that only names one is not", () => {
  const code = ['API_KEY: str = "hunter2-old"', "password = read_password()", "connect(pwd='abcdef1')"];
  expect(maskedSource(code, true)).toEqual(['API_KEY: str = "***"', code[1], "connect(pwd='***')"]);
  expect(maskedSource(["DB_PASSWORD=hunter2\nPORT=80"], false)).toEqual(["DB_PASSWORD=***\nPORT=80"]);
});

test("many long culprits stay within the budget, and the reply says where the rest are", () => {
  const long = (end: string) =>
    Array(50)
      .fill(`${"x".repeat(500)}${end}`)
      .join("\n");
  const hunk = (line: number) => ({ file: "a.py", line, old: long("was"), new: long("is") });
  const mendings = Array.from({ length: 40 }, (_, at) => ({ hunks: [hunk(at + 1)], tests: [`t${at}`] }));
  const reply = renderVerdict({ checks: [], notes: [], blame: { mendings, unexplained: [], untried: 260 } }, "1");
  expect(sizeOf(reply)).toBeLessThanOrEqual(budgetFor());
  for (const form of [reply.text, JSON.stringify(reply.data)])
    for (const words of ["xwas", "xis", "47 more lines", "more culprits: details", "40 of the 300"])
      expect(form).toContain(words);
});
