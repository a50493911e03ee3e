import fc from "fast-check";

/** Seeded, so that a failure repeats. `ASSAY_TEST_SEED` tries other inputs. */
export function holdsForAll<Value>(values: fc.Arbitrary<Value>, check: (value: Value) => void, numRuns = 1000): void {
  // fast-check reads a returned value, such as that of `expect`, as a failure.
  const property = fc.property(values, (value) => void check(value));
  fc.assert(property, { seed: Number(process.env.ASSAY_TEST_SEED ?? 1), numRuns });
}
