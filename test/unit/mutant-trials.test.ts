// The rules that tie probes to tests, and that decide whether a failure was a mutant's doing.
import { expect, test } from "vitest";
import type { ProbeLine } from "../../protocol/mutants.ts";
import { OutOfTime } from "../../src/model/blame.ts";
import { joinId } from "../../src/model/ids.ts";
import { Likeliest, type PlacedMutant, type Selection } from "../../src/model/mutants/likeliest.ts";
import { hitsIn, Reach } from "../../src/model/mutants/reach.ts";
import { NO_MUTATION, rangesOf, statusOfMutation } from "../../src/model/mutants/result.ts";
import { type Known, type Trial, Trials } from "../../src/model/mutants/trials.ts";

test("a hit belongs to the running test, also from a child, and otherwise to the files of its process", () => {
  const [a, b] = [
    { file: "a", name: "one" },
    { file: "b", name: "two" },
  ];
  const log: ProbeLine[] = [
    ["hit", "set-up", "global"],
    ["hit", "1", "loading"],
    ["begin", "1", a],
    ["hit", "1", "own"],
    ["hit", "1", "lazy"],
    ["hit", "child", "spawned"],
    ["end", "1", a],
    ["begin", "2", b],
  ];
  const hits = hitsIn(
    log,
    ({ file, name }) => joinId(file, name),
    (probe) => probe === "lazy",
  );
  expect(hits.byTest).toEqual(new Map([["a::one", new Set(["own", "lazy", "spawned"])]]));
  expect(hits.shared).toEqual(
    new Map([
      ["a", new Set(["global", "loading", "lazy"])],
      ["b", new Set(["global"])],
    ]),
  );
});

const MUTANT: PlacedMutant = {
  ...{ kind: "condition", file: "m.py", line: 1, key: "0.0", start: 0, end: 1, text: "True", change: "" },
  ...{ probe: "p", lineProbe: "p", differs: "p-", same: "p+", isPure: true },
};

function likeliestOf(probes: Record<string, string[]>): Likeliest {
  const tests = Object.entries(probes).map(([name, fired]) => ({ id: `t::${name}`, seconds: 0, probes: fired }));
  return new Likeliest(new Reach({ t: { tests, shared: [], isIsolated: false } }), () => 0);
}

test("a test in which a pure mutant gives the same value is not run, and one that threw there is", () => {
  const likeliest = likeliestOf({ same: ["p", "p+"], threw: ["p"], differs: ["p", "p+", "p-"], idle: [] });
  const chosen = (mutant: PlacedMutant) => likeliest.testsFor(mutant).map(({ id }) => id);
  expect(chosen(MUTANT)).toEqual(["t::differs", "t::threw"]);
  expect(chosen({ ...MUTANT, isPure: false })).toEqual(["t::differs", "t::same", "t::threw"]);
});

type Runner = (isMutated: boolean, tests: Selection, limit: number) => Partial<Trial>;

async function fateUnder(runner: Runner): Promise<Known | undefined> {
  const known: Record<string, Known> = {};
  await new Trials([MUTANT], likeliestOf({ first: [], second: ["p", "p-"] }), known).work({
    ...{ isShortcut: false, startSeconds: 0.1, secondsLeft: () => 60 },
    run: async (mutant, tests, limit) => ({
      ended: "passed",
      isLoaded: true,
      seconds: 0.1,
      ...runner(Boolean(mutant), tests, limit),
    }),
  });
  return known[MUTANT.key];
}

const FAILS = { ended: "failed", test: "t::second" } as const;
const SURVIVES = { passed: ["t::second"] };

test.for<[string, Runner, Known | undefined]>([
  ["fails on the mutant alone", (isMutated) => (isMutated ? FAILS : {}), { noticedBy: "t::second" }],
  ["fails without the rest of its file", (_, tests) => (tests.includes("t") ? {} : FAILS), SURVIVES],
  ["is slow without the mutant too", (_, __, limit) => (limit < 9 ? { ended: "hung" } : { seconds: 9 }), SURVIVES],
  [
    "hangs on the mutant alone",
    (isMutated) => (isMutated ? { ended: "hung" } : {}),
    { noticedBy: "t::second", hasHung: true },
  ],
  [
    "has no time left for its control",
    (isMutated) => {
      if (isMutated) return FAILS;
      throw new OutOfTime();
    },
    undefined,
  ],
])("a test that %s", async ([, runner, expected]) => {
  expect(await fateUnder(runner)).toEqual(expected);
});

test("tests that no longer pass, or that do not load the mutant, give no verdict", async () => {
  await expect(fateUnder(() => FAILS)).rejects.toThrow("t::second passed at first, and now fails without a mutant");
  await expect(fateUnder(() => ({ isLoaded: false }))).rejects.toThrow("without loading the mutant of m.py:1");
});

test("untried mutants keep it from passing, and a range of unrun lines ends at one that runs", () => {
  const statusWith = (...fates: ("noticed" | "untried" | "survived")[]) =>
    statusOfMutation({ ...NO_MUTATION, mutants: fates.map((fate) => ({ ...MUTANT, source: "", edit: MUTANT, fate })) });
  expect([statusWith("noticed"), statusWith("noticed", "untried"), statusWith("survived", "untried")]).toEqual([
    "passed",
    "timeout",
    "failed",
  ]);
  expect(rangesOf([1, 3, 4, 5, 20], (line) => line !== 4)).toEqual([
    [1, 3],
    [5, 5],
    [20, 20],
  ]);
});
