// A failure that is excused must not hide a missed coverage floor, files that a bail left out, or a late error.
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { type Files, Project, runCli } from "../support/index.ts";
import { committed } from "../support/repository.ts";

const script = (test: string, more = {}): Files => ({ "package.json": JSON.stringify({ scripts: { test }, ...more }) });

/** It fails until a file `../tried` is there, which it then makes if `../flaky` is. */
const SHAKY = `it("shaky", () => {
  const fs = process.getBuiltinModule("fs");
  if (fs.existsSync("../tried")) return;
  if (fs.existsSync("../flaky")) fs.writeFileSync("../tried", "");
  throw new Error("not yet");
});`;
const UNCOVERED = "export function more(n) {\n  n += 1;\n  n += 2;\n  n += 3;\n  return n;\n}\n";
const javascript = (imports = ""): Files => ({
  "till.mjs": "export const one = () => 1;\n",
  "a.test.mjs": `${imports}\n${SHAKY}`,
  "b.test.mjs": `${imports}\nimport { one } from "./till.mjs";\nit("steady", () => void one());`,
});

const FLOORS: [string, Files][] = [
  [
    "jest",
    {
      ...script("NODE_OPTIONS=--experimental-vm-modules jest --coverage", {
        jest: { testMatch: ["**/*.test.mjs"], transform: {}, coverageThreshold: { global: { lines: 90 } } },
      }),
      ...javascript(),
    },
  ],
  [
    "vitest",
    {
      ...script("vitest --globals --coverage --coverage.include=till.mjs --coverage.thresholds.lines=90"),
      ...javascript(),
    },
  ],
  ["c8", { ...script("c8 --include=till.mjs --check-coverage --lines 90 mocha *.test.mjs"), ...javascript() }],
  [
    "node:test",
    {
      ...script("node --test --experimental-test-coverage --test-coverage-include=till.mjs --test-coverage-lines=90"),
      ...javascript('import { it } from "node:test";'),
    },
  ],
  [
    "pytest-cov",
    {
      "pytest.ini": "[pytest]\naddopts = --cov=till --cov-fail-under=90\n",
      "till.py": "one = 1\n",
      "test_b.py": "def test_steady(): import till\n",
      "test_a.py":
        'import os\ndef test_shaky():\n    if os.path.exists("../tried"): return\n    if os.path.exists("../flaky"): open("../tried", "w").close()\n    assert 0\n',
    },
  ],
];

test.for(FLOORS)("%s: an old or flaky failure passes only while the floor is met", async ([name, files], { skip }) => {
  skip(name === "node:test" && !process.allowedNodeEnvironmentFlags.has("--test-coverage-lines"));
  const project = committed(new Project(files, ["python", "node"]), "coverage", ".coverage", ".pytest_cache");
  const expectExit = async (code: number) => {
    project.run("rm", "-f", "../flaky", "../tried");
    // The retry that passed would show that the failure is not old.
    rmSync(project.cache, { recursive: true, force: true });
    const verified = await runCli(project, "verify", "--new-only");
    expect(verified.stdout).toContain(code === 0 ? "0 new, 1 old" : "1 new, 1 old");
    if (code !== 0) expect(verified.stdout).toMatch(/floor missed \(new\), uncovered: till\.\w+:\d/);
    expect(verified.code, verified.stdout).toBe(code);
    project.write({ "../flaky": "" });
    const retried = await runCli(project, "test", "--retries", "1");
    expect(retried.stdout).toContain("1 flaky");
    expect(retried.code, retried.stdout).toBe(code);
    if (code !== 0) expect(retried.stdout).toContain("coverage floor");
  };
  await expectExit(0);
  const [file, more] =
    name === "pytest-cov" ? ["till.py", "def more():\n    n = 1\n    return n\n"] : ["till.mjs", UNCOVERED];
  project.write({ [file]: project.read(file) + more });
  await expectExit(1);
});

test.for([
  "jest --bail --runInBand",
  "vitest --globals --bail=1 --no-file-parallelism",
  "mocha --bail a.test.js b.test.js c.test.js",
])("with no record, a retry does not pass what %s left out", async (command) => {
  // Jest and Vitest take the larger files first, and Jest may start one more before it exits.
  const files = {
    ...script(command),
    "a.test.js": SHAKY,
    "b.test.js": 'it("is the second largest of the files", () => {});',
    "c.test.js": 'it("c", () => { throw Error(); });',
    "../flaky": "",
  };
  const { code, stdout } = await runCli(new Project(files, ["node"]), "--no-record", "test", "--retries", "1");
  expect(stdout).toContain("stopped the run early");
  expect(code).toBe(1);
});

test("an old failure does not hide a global teardown that throws", async () => {
  const files = {
    ...script("jest --globalTeardown=./after.js"),
    "a.test.js": SHAKY,
    "after.js": "module.exports = () => {};",
  };
  const project = committed(new Project(files, ["node"]));
  project.write({ "after.js": 'module.exports = () => { throw Error("left open"); };' });
  expect((await runCli(project, "verify", "--new-only")).code).toBe(1);
});
