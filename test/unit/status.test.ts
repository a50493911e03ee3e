import fc from "fast-check";
import { expect, test } from "vitest";
import { type Attempt, decide, type ExitMeaning, type Facts, type RunStatus } from "../../src/model/status.ts";
import { holdsForAll } from "../support/properties.ts";

const PYTEST_EXITS: ExitMeaning[] = ["success", "failure", "interrupted", "error", "error", "no_tests"];
const exiting = (exitCode: number) => ({ ending: { exitCode }, exit: PYTEST_EXITS[exitCode] ?? "error" });

const GREEN: Attempt = {
  ...exiting(0),
  finished: true,
  began: true,
  fatal: false,
  outcomes: 3,
  failures: 0,
  loadErrors: 0,
  unrun: 0,
  complete: true,
  floorMet: true,
};

const decideStatus = (attempt: Attempt) => decide({ attempts: [attempt] });
const worstStatus = (parts: RunStatus[]) => decide({ parts });

type Fault = (facts: Attempt) => Attempt;
const set =
  (change: Partial<Attempt>): Fault =>
  (facts) => ({ ...facts, ...change });
const end =
  (change: Attempt["ending"]): Fault =>
  (facts) => ({ ...facts, ending: { ...facts.ending, ...change } });
const some = fc.integer({ min: 1, max: 50_000 });

/** Each is a reason that a run is not green. */
const fault: fc.Arbitrary<Fault> = fc.oneof(
  fc.constantFrom(set({ finished: false }), set({ fatal: true }), set({ outcomes: 0 })),
  fc.constantFrom(end({ stoppedFor: "timeout" }), end({ stoppedFor: "cancelled" }), end({ startError: "" })),
  fc.constantFrom(end({ signal: "SIGSEGV" }), end({ exitCode: undefined })),
  fc.integer({ min: 1, max: 6 }).map(
    (code): Fault =>
      (facts) =>
        end({ exitCode: code })({ ...facts, exit: exiting(code).exit }),
  ),
  // A runner's own idea of its exit code does not excuse it.
  fc.integer({ min: 1, max: 255 }).map((exitCode) => end({ exitCode })),
  some.map((failures) => set({ failures })),
  some.map((count) => set({ failures: count, loadErrors: count })),
  some.map((unrun) => set({ unrun })),
);
const green = some.map((outcomes) => ({ ...GREEN, outcomes }));
const faulty = fc
  .tuple(green, fc.array(fault, { minLength: 1, maxLength: 4 }))
  .map(([facts, faults]) => faults.reduce((result, apply) => apply(result), facts));

test("a finished run with every outcome, no failure and exit 0 passes", () => {
  holdsForAll(green, (facts) => expect(decideStatus(facts)).toBe("passed"), 50);
});

test("no combination of faults passes", () => {
  holdsForAll(faulty, (facts) => expect(decideStatus(facts)).not.toBe("passed"), 10_000);
});

test("a failure, a signal or an unrun test is never no_tests", () => {
  const serious = faulty.filter(({ failures, unrun, ending }) => failures > 0 || unrun > 0 || Boolean(ending?.signal));
  holdsForAll(serious, (facts) => expect(decideStatus(facts)).not.toBe("no_tests"));
});

test("a run stopped at the limit is a timeout, whatever else happened", () => {
  holdsForAll(faulty, (facts) => expect(decideStatus(end({ stoppedFor: "timeout" })(facts))).toBe("timeout"));
});

test.for<[string, Partial<Attempt>, string]>([
  ["a failure with exit 0", { failures: 1 }, "failed"],
  ["a coverage floor", exiting(1), "failed"],
  ["failfast", { ...exiting(1), failures: 1, unrun: 5 }, "failed"],
  ["failfast under xdist", { ...exiting(2), failures: 1, unrun: 5 }, "failed"],
  ["a file that does not load", { ...exiting(2), failures: 1, loadErrors: 1 }, "error"],
  ["bad usage", { ...exiting(4), finished: false, began: false, outcomes: 0 }, "error"],
  ["nothing selected", { ...exiting(5), outcomes: 0 }, "no_tests"],
  ["exit 0 with no test", { outcomes: 0 }, "no_tests"],
  ["exit 1 with no test, for a reason of its own", { ...exiting(1), outcomes: 0 }, "failed"],
  ["exit 0 with tests unrun", { unrun: 1 }, "crashed"],
  ["exit 0 with no word from the runner", { finished: false, began: false, outcomes: 0 }, "crashed"],
  ["a signal after the last test", { ending: { signal: "SIGSEGV" } }, "crashed"],
])("%s", ([, change, status]) => {
  expect(decideStatus({ ...GREEN, ...change })).toBe(status);
});

test("suites pass together only if one passes and the rest pass or are empty", () => {
  const status = fc.constantFrom("passed", "passed", "no_tests", "failed", "error", "timeout", "crashed");
  holdsForAll(fc.array(status, { maxLength: 4 }), (statuses) => {
    const green = statuses.includes("passed") && statuses.every((each) => each === "passed" || each === "no_tests");
    expect(worstStatus(statuses) === "passed").toBe(green);
    expect(worstStatus(statuses.toReversed())).toBe(worstStatus(statuses));
  });
});

const FAILED: Attempt = { ...GREEN, ...exiting(1), failures: 1 };

test.for<[string, Facts, RunStatus]>([
  ["a failure that passed on a retry", { attempts: [FAILED, GREEN], failuresExcused: true }, "passed"],
  ["a retry that left a failure", { attempts: [FAILED, GREEN] }, "failed"],
  [
    "a retry that failed for its own reason",
    { attempts: [FAILED, { ...GREEN, ...exiting(1) }], failuresExcused: true },
    "failed",
  ],
  ["a failure that the base has too", { attempts: [FAILED], failuresExcused: true }, "passed"],
  [
    "an exit code that no failure explains",
    { attempts: [{ ...FAILED, failures: 0 }], failuresExcused: true },
    "failed",
  ],
  ["Assay's own floor", { parts: ["passed"], floorMissed: true }, "failed"],
  ["a missing shard", { parts: ["passed", "failed"], hasGaps: true }, "error"],
  ["a missing shard beside one that timed out", { parts: ["timeout"], hasGaps: true }, "timeout"],
  ["suites left after a pass", { parts: ["passed"], suitesUnrun: true }, "error"],
  ["suites left after a failure", { parts: ["failed"], suitesUnrun: true }, "failed"],
  ["clean checks and no test", { parts: ["no_tests"], checks: ["passed"] }, "no_tests"],
  ["clean checks alone", { checks: ["passed"] }, "passed"],
  ["a failed check", { parts: ["passed"], checks: ["passed", "failed"] }, "failed"],
  ["no test, where that is allowed", { parts: ["no_tests"], allowsEmpty: true }, "passed"],
  ["an error, where no test is allowed", { parts: ["error"], allowsEmpty: true }, "error"],
  ["a runner that has not ended", { attempts: [{ ...GREEN, ending: undefined }] }, "running"],
])("%s", ([, facts, status]) => expect(decide(facts)).toBe(status));

test("excused failures pass only a run that was seen to be complete and to meet its floor", () => {
  const doubt = fc.constantFrom(set({ complete: false }), set({ floorMet: false }));
  holdsForAll(fc.tuple(faulty, doubt, fc.array(green, { maxLength: 2 })), ([first, apply, retries]) => {
    expect(decide({ attempts: [apply(first), ...retries], failuresExcused: true })).not.toBe("passed");
  });
});
