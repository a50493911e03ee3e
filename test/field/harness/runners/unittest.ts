import { join } from "node:path";
import type { Outcome } from "../../../../protocol/events.ts";
import type { Runner } from "./runner.ts";

/** unittest has `tests.test_a.B.test_c` for the id `tests/test_a.py::B::test_c`. */
const dotted = (id: string): string => id.replace(/\.py(?=::|$)/, "").replace(/\/|::/g, ".");

export const unittest: Runner = {
  reporting: (file) => ({ env: { NATIVE_REPORT: file, PYTHONPATH: join(import.meta.dirname, "unittest-report") } }),
  naming: (ids) => [...new Set(ids.map(dotted))],
  read: (report) =>
    [...report.matchAll(/^(.+) (\w+)$/gm)].map(([, id = "", outcome]) => ({ id, outcome: outcome as Outcome })),
  asReported: ({ id, outcome }) => ({ id: dotted(id), outcome }),
};
