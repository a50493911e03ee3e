import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { emptyEnvironment, lendPytest, sitePackagesOf, wholePrefix } from "../support/environments.ts";
import { connect, type Files, Project, source } from "../support/index.ts";
import { isRunning } from "../support/processes.ts";

/** Each import of a library leaves the importing process's id in `../imported`, outside the project. */
const NOTES_IMPORT = "import os\nwith open('../imported', 'w') as noted: noted.write(str(os.getpid()))\n";
const NOTES_RUN = "def test_ran():\n    import os\n    open('../ran', 'w').write(str(os.getpid()))\n";

async function warmedUp(libraries: Files, files: Files, args: string[] = [], environment = emptyEnvironment) {
  const project = new Project({ "pytest.ini": "[pytest]\npythonpath = .\n", "test_z.py": NOTES_RUN, ...files }, []);
  // A library that a plugin imports first, and that cannot be preloaded, would keep these from being so.
  project.env.PYTEST_DISABLE_PLUGIN_AUTOLOAD = "1";
  const site = sitePackagesOf(lendPytest(environment(project, ".venv")));
  for (const [name, text] of Object.entries(libraries)) writeFileSync(join(site, name), text + NOTES_IMPORT);
  const server = await connect(project, { args });
  const run = async () => (await server.call("execute_tests")).data;
  /** The process that has imported a library since the last run. */
  async function standby(): Promise<number> {
    await expect.poll(() => [project.read("../ran"), ""].includes(project.read("../imported"))).toBe(false);
    return Number(project.read("../imported"));
  }
  expect((await run()).status).toBe("passed");
  return { project, server, run, standby };
}

const GADGET = { "gadget.py": "import time\nNOW = time.time\nSIZE = 1\n" };
const USES_GADGET = {
  "test_a.py": "import gadget, time\ndef test_a(): assert gadget.SIZE == 1 and gadget.NOW() > 5\n",
};

test("a standby serves one run with the library already imported, and ends with the server", async () => {
  const { project, server, run, standby } = await warmedUp(GADGET, USES_GADGET);
  const first = await standby();
  expect(await run()).toMatchObject({ status: "passed", passed: 2 });
  expect(Number(project.read("../ran"))).toBe(first);
  const second = await standby();
  expect([isRunning(first), isRunning(second)]).toEqual([false, true]);
  await server.client.close();
  await expect.poll(() => isRunning(second)).toBe(false);
});

test("a standby preloads where the standard library lies in the project, as with conda", async () => {
  const usesStandard = { "test_a.py": `import fractions\n${USES_GADGET["test_a.py"]}` };
  const { project, run, standby } = await warmedUp(GADGET, usesStandard, [], wholePrefix);
  const waiting = await standby();
  expect(await run()).toMatchObject({ status: "passed", passed: 2 });
  expect(Number(project.read("../ran"))).toBe(waiting);
});

test.for([
  ["patches before the import", { "conftest.py": "import time\ntime.time = lambda: 0\n" }],
  ["patches in a hook", { "conftest.py": "import time\ndef pytest_configure():\n    time.time = lambda: 0\n" }],
  ["shadows the library", { "gadget.py": "SIZE = 2\n" }],
  [
    "stubs the library",
    { "conftest.py": "import sys, types\nsys.modules['gadget'] = types.SimpleNamespace(SIZE=2)\n" },
  ],
] as const)("an edit that %s gives the result of a cold run", async ([, edit]) => {
  const { project, run, standby } = await warmedUp(GADGET, USES_GADGET);
  await standby();
  await run();
  const waiting = await standby();
  expect(isRunning(waiting)).toBe(true);
  project.write(edit);
  expect(await run()).toMatchObject({ status: "failed", failed: 1, passed: 1 });
});

test("a library that an edit stops importing leaves no effect behind", async () => {
  const uses = source`
    import colours
    import string
    def test_a(): assert string.TEAL
  `;
  const { project, run, standby } = await warmedUp(
    { "colours.py": "import string\nstring.TEAL = 1\n" },
    { "test_a.py": uses },
  );
  await standby();
  project.write({ "test_a.py": uses.replace("import colours\n", "") });
  expect(await run()).toMatchObject({ status: "failed", failed: 1 });
});

test("--no-standby starts nothing between runs", async () => {
  const { project, server } = await warmedUp(GADGET, USES_GADGET, ["--no-standby"]);
  await server.call("details");
  const parents = project.run("ps", "-A", "-o", "ppid=").split(/\s+/).map(Number);
  expect(parents).not.toContain(server.pid);
});

test("a project file that a library reads as it is imported is read anew", async () => {
  const gadget = "with open('gadgetrc') as rc: SIZE = int(rc.read())\nNOW = lambda: 6\n";
  const { project, run, standby } = await warmedUp({ "gadget.py": gadget }, { ...USES_GADGET, gadgetrc: "1" });
  await standby();
  project.write({ gadgetrc: "2" });
  expect(await run()).toMatchObject({ status: "failed", failed: 1 });
});

test("a library's warning counts once an edit makes warnings errors", async () => {
  const gadget = {
    "gadget.py": `import warnings\nwarnings.warn("retired", DeprecationWarning)\n${GADGET["gadget.py"]}`,
  };
  const { project, server, run, standby } = await warmedUp(gadget, USES_GADGET);
  await standby();
  await run();
  expect((await server.call("details", { view: "warnings" })).text).toContain("retired");
  await standby();
  project.write({ "pytest.ini": "[pytest]\nfilterwarnings = error\n" });
  expect(await run()).toMatchObject({ status: "error", errors: 1 });
});

test("two runners in one folder each have a standby", async () => {
  const notesStart = `require("fs").writeFileSync("../node-age", String(process.uptime()));`;
  const project = new Project(
    {
      "pytest.ini": "[pytest]\n",
      "test_a.py": "import sys\ndef test_a(): open('../python-start', 'w').write(' '.join(sys.modules))\n",
      "package.json": '{ "scripts": { "test": "mocha" } }',
      "test/a.test.js": `it("works", () => { ${notesStart} });`,
    },
    ["python", "node"],
  );
  const server = await connect(project);
  await server.call("execute_tests");
  await sleep(2000);
  expect((await server.call("execute_tests")).data).toMatchObject({ passed: 2 });
  expect(project.read("../python-start")).toContain("assay_early.preload");
  expect(Number(project.read("../node-age"))).toBeGreaterThan(2);
});
