// What Assay puts into pytest must not show, and must not be taken for the project's fault when it fails.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, inject, test } from "vitest";
import { connect, executable, expectMentions, Project, source } from "../support/index.ts";
import { isAtLeast } from "../support/toolchains.ts";

test.for([{}, { workers: 2 }])("a bare --cov counts none of Assay's lines: %j", async (args) => {
  const project = new Project({
    "pytest.ini": "[pytest]\naddopts = --cov --cov-fail-under=100\n",
    // pytest-cov 4 counts installed packages too.
    ".coveragerc": "[run]\nomit = */site-packages/*\n",
    "test_a.py": "def test_a(): pass\n",
  });
  const server = await connect(project);
  // The second run is a standby's.
  for (const _ of [1, 2]) {
    const reply = await server.call("execute_tests", args);
    expect(reply.data.status, reply.text).toBe("passed");
  }
});

test("a conftest may start pytest again as a child, and the tests then see a clean environment", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\n",
    "conftest.py": source`
      import os, subprocess, sys
      if "AGAIN" not in os.environ:
          env = {**os.environ, "AGAIN": "1", "PYTHONPATH": "theirs" + os.pathsep + os.environ["PYTHONPATH"]}
          os._exit(subprocess.call([sys.executable, *sys.argv], env=env))
    `,
    "test_a.py": source`
      import os
      def test_clean():
          assert os.environ["PYTHONPATH"] == "theirs" and "ASSAY_SETTINGS" not in os.environ
      def test_wrong():
          assert False
    `,
  });
  const server = await connect(project);
  for (const _ of [1, 2]) {
    const reply = await server.call("execute_tests");
    expect(reply.data, reply.text).toMatchObject({ status: "failed", passed: 1, failed: 1 });
  }
});

test.runIf(isAtLeast(inject("versions").python, "3.10"))(
  "a test that fakes the file system keeps its line",
  async () => {
    const tests =
      "def test_reads(fs):\n    fs.create_file('/note', contents='milk')\n    found = open('/note').read()\n    assert len(found) > 9\n";
    const reply = await (await connect(new Project({ "test_a.py": tests }, ["plugins"]))).call("execute_tests");
    expect(reply.data.failures, reply.text).toMatchObject([{ line: 4, source: "assert len(found) > 9" }]);
  },
);

test.for([
  ["in a hook", "assay_pytest/reporter.py", "def pytest_runtest_logstart(self, nodeid: str) -> None:"],
  ["inside a test", "assay_pytest/recording.py", "def pytest_runtest_teardown(self, item: pytest.Item) -> None:"],
  ["as it loads", "assay_shared/channel.py", "def __init__(self, path: str, in_forks: bool = False) -> None:"],
] as const)("a fault in the plugin %s is Assay's error, not a failure", async ([, file, line]) => {
  const project = new Project({ "test_a.py": "def test_a(): pass\n" });
  const dist = join(project.scratch, "dist");
  cpSync(dirname(executable), dist, { recursive: true, filter: (path) => !path.includes("__pycache__") });
  writeFileSync(join(dist, "package.json"), '{ "type": "module" }');
  const path = join(dist, "reporters/python", file);
  const sound = readFileSync(path, "utf8");
  expect(sound).toContain(line);
  writeFileSync(path, sound.replace(line, `${line}\n        raise KeyError("oops")`));
  const reply = await (await connect(project, { command: [process.execPath, join(dist, "assay.js")] })).call(
    "execute_tests",
  );
  expect(reply.data, reply.text).toMatchObject({ status: "error", failed: 0, errors: 0 });
  expectMentions(reply, "Assay's own code failed", "oops");
});
