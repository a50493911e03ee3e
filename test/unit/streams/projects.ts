// The projects whose runs are recorded in this folder. test/slow/record-streams.test.ts records them.
import type { Files } from "../../support/project.ts";

export interface Recorded {
  exitCode: number;
  /** As the reporter wrote them. */
  events: unknown[];
  output: string;
}

/** Stands for the project's folder in a recording. */
export const ROOT = "/project";

const script = (test: string, more = {}): Files => ({ "package.json": JSON.stringify({ scripts: { test }, ...more }) });

const javascript = (imports: string, total: number, check = "assert.equal"): string =>
  [
    `const assert = require("node:assert"); ${imports}`,
    'it("adds", () => {});',
    `it("totals", () => { ${check}(1 + 1, ${total}); });`,
    'it.skip("refunds", () => {});',
  ].join("\n");

const PROJECTS: Record<string, (total: number) => Files> = {
  pytest: (total) => ({
    "test_till.py": `import pytest\ndef test_adds(): pass\ndef test_totals(): assert 1 + 1 == ${total}\ndef test_refunds(): pytest.skip()\n`,
  }),
  unittest: (total) => ({
    "tests.py": `import unittest\nclass Till(unittest.TestCase):\n    def test_totals(self): self.assertEqual(1 + 1, ${total})\n    def test_adds(self): pass\n    def test_refunds(self): self.skipTest("later")\n`,
  }),
  jest: (total) => ({ ...script("jest"), "till.test.js": javascript("", total) }),
  vitest: (total) => ({ ...script("vitest --globals"), "till.test.js": javascript("", total) }),
  mocha: (total) => ({ ...script("mocha till.test.js"), "till.test.js": javascript("", total) }),
  "node:test": (total) => ({
    ...script("node --test"),
    "till.test.js": javascript('const { it } = require("node:test");', total),
  }),
  playwright: (total) => ({
    ...script("playwright test"),
    "till.test.js": javascript('const { test: it } = require("@playwright/test");', total),
  }),
};

const HALF_COVERED = {
  "till.js": "exports.used = () => 1;\nexports.unused = () => {\n  return 2;\n};\n",
  "till.test.js": javascript('require("./till.js").used();', 3),
};
const withFloor = (lines: number): Files => ({
  ...script("jest --coverage", { jest: { coverageThreshold: { global: { lines } } } }),
  ...HALF_COVERED,
});

export const SCENARIOS: Record<string, { runner: string; files: Files }> = {
  ...Object.fromEntries(
    Object.entries(PROJECTS).flatMap(([runner, filesFor]) => [
      [`${runner.replace(":", "-")}-passes`, { runner, files: filesFor(2) }],
      [`${runner.replace(":", "-")}-fails`, { runner, files: filesFor(3) }],
    ]),
  ),
  "jest-bails": {
    runner: "jest",
    // Jest takes the larger files first, and may start one more before it exits.
    files: {
      ...script("jest --bail --runInBand"),
      "till.test.js": javascript("", 3),
      "y.test.js": 'it("y", () => {});',
      "z.test.js": "(",
    },
  },
  "jest-floor-missed": { runner: "jest", files: withFloor(100) },
  "jest-floor-met": { runner: "jest", files: withFloor(10) },
  "pytest-does-not-load": { runner: "pytest", files: { "test_till.py": "import nowhere\n" } },
};
