import { beforeAll, describe, expect, test } from "vitest";
import type { FieldProject } from "./field-project.ts";
import { installed } from "./install.ts";
import type { NativeRun } from "./native.ts";
import { Pair } from "./pair.ts";

const idsOf = ({ tests }: NativeRun, ...outcomes: string[]) =>
  tests.filter(({ outcome }) => outcomes.includes(outcome)).map(({ id }) => id);

/**
 * Declares the tests that Assay and the project's own command agree. Each scenario first checks that the native run
 * is what it is meant to be, since two runs of no tests would agree too.
 */
export function agreesWithNative(field: FieldProject): void {
  const { runner, one } = field;

  describe(field.name, { tags: field.ci ? ["ci"] : [] }, () => {
    beforeAll(() => void installed(field));

    // These share a copy, so that a stale build, cache or standby process shows.
    test("whole, broken by an edit, then last_failed", async ({ annotate }) => {
      const pair = await Pair.of(field);

      const whole = pair.runWhole();
      expect(whole.exitCode, whole.output).toBe(0);
      expect(idsOf(whole, "passed").length, whole.output).toBeGreaterThan(1);
      await annotate(`${whole.tests.length} tests`);
      await pair.expectSame("whole", whole, {});

      pair.edit();
      const broken = pair.runWhole();
      const failures = idsOf(broken, "failed", "error");
      expect(broken.exitCode, broken.output).not.toBe(0);
      expect(failures, broken.output).not.toEqual([]);
      expect(idsOf(broken, "passed"), broken.output).not.toEqual([]);
      await pair.expectSame("broken", broken, {});

      const again = pair.runNarrowed(runner.lastFailed ?? runner.naming(failures));
      expect(idsOf(again, "failed", "error").sort(), again.output).toEqual(failures.sort());
      await pair.expectSame("last_failed", again, { last_failed: true });
    });

    test("one test by id", async () => {
      const pair = await Pair.of(field);
      const alone = pair.runNarrowed([...runner.naming([one.id]), ...(one.args ?? [])]);
      expect(alone, alone.output).toMatchObject({ exitCode: 0, tests: [{ outcome: "passed" }] });
      await pair.expectSame("one test", alone, { node_ids: [one.id], args: one.args });
    });
  });
}
