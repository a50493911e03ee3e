// A run of some tests looks to plugins as it does when a person names them.
import { expect, inject, test } from "vitest";
import { connect, expectMentions, Project, source } from "../support/index.ts";
import { isAtLeast } from "../support/toolchains.ts";

const withPlugins = test.runIf(isAtLeast(inject("versions").python, "3.10"));

test("a plugin sees the ids among pytest's arguments, before, during and after collection", async () => {
  const project = new Project({
    "conftest.py": source`
      def note(config):
          with open("seen.txt", "a") as seen:
              print(*config.args, *config.option.file_or_dir, file=seen)
      def pytest_sessionstart(session): note(session.config)
      def pytest_collection_modifyitems(config): note(config)
      def pytest_unconfigure(config): note(config)
    `,
    "test_a.py": "def test_a(): pass\ndef test_b(): pass\n",
  });
  expect((await (await connect(project)).call("execute_tests", { node_ids: ["test_a.py::test_a"] })).data.total).toBe(
    1,
  );
  expect(project.read("seen.txt")).toBe("./test_a.py::test_a ./test_a.py::test_a\n".repeat(3));
});

test("only the whole suite is held to pytest-cov's floor", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\npythonpath = .\naddopts = --cov=shop\n",
    ".coveragerc": "[report]\nfail_under = 100\n",
    "conftest.py": "",
    "shop.py": "def a():\n    return 1\ndef b():\n    return 2\n",
    "tests/test_a.py": "import shop\ndef test_a(): shop.a()\n",
  });
  const server = await connect(project);
  const one = await server.call("execute_tests", { node_ids: ["tests/test_a.py::test_a"] });
  expect(one.data.status, one.text).toBe("passed");
  expectMentions(one, "coverage floor was not applied");
  // This folder holds every test.
  expect((await server.call("execute_tests", { path: "tests" })).data.status).toBe("failed");
});

const labels = (jar: string) => ({
  "labels.py": `def jar():\n    return "${jar}"\n\ndef tin():\n    return "beans"\n`,
});
const SNAPSHOT_TESTS = source`
  import labels
  def test_jar(snapshot): assert labels.jar() == snapshot
  def test_tin(snapshot): assert labels.tin() == snapshot
  def test_box(snapshot): assert "tea" == snapshot
`;

withPlugins.for([{}, { workers: 2 }])("syrupy keeps the snapshots of the tests that are left out: %j", async (how) => {
  const project = new Project(
    { "pytest.ini": "[pytest]\npythonpath = .\n", ...labels("honey"), "test_a.py": SNAPSHOT_TESTS },
    ["plugins"],
  );
  const server = await connect(project);
  const update = (more: object) => server.call("execute_tests", { args: ["--snapshot-update"], ...how, ...more });
  const stored = () => project.read("__snapshots__/test_a.ambr");
  expect((await update({})).data.snapshots).toEqual({ written: 3 });

  for (const narrowing of [{ node_ids: ["test_a.py::test_jar"] }, { shard: "1/2" }, { shard: "2/2" }]) {
    const reply = await update(narrowing);
    expect(reply.data.total, reply.text).toBeLessThan(3);
    expect(stored(), reply.text).toMatch(/tea.*honey.*beans/s);
  }
});

withPlugins("changed_only leaves no snapshot unused, and a whole run counts those that are", async () => {
  const project = new Project(
    { "pytest.ini": "[pytest]\npythonpath = .\n", ...labels("honey"), "test_a.py": SNAPSHOT_TESTS },
    ["plugins"],
  );
  project.run(".venv/bin/python", "-m", "pytest", "--snapshot-update");
  const server = await connect(project);
  await server.call("execute_tests");
  project.write({ "labels.py": labels("honey")["labels.py"].replace('"honey"', '"hon" + str("ey")') });
  const affected = await server.call("execute_tests", { changed_only: true });
  expect(affected.data.status, affected.text).toBe("passed");
  if (isAtLeast(inject("versions").python, "3.12")) expect(affected.data).toMatchObject({ passed: 1, unaffected: 2 });

  project.write({ "test_a.py": SNAPSHOT_TESTS.replace(/.*test_box.*/, "") });
  expect((await server.call("execute_tests", { changed_only: true })).data).toMatchObject({
    status: "failed",
    snapshots: { obsolete: 1 },
  });
});

withPlugins("a session that a plugin failed stays red when changed_only is called again", async () => {
  const project = new Project(
    { "pytest.ini": "[pytest]\npythonpath = .\n", ...labels("honey"), "test_a.py": SNAPSHOT_TESTS },
    ["plugins"],
  );
  const server = await connect(project);
  await server.call("execute_tests", { args: ["--snapshot-update"] });
  project.write({ "test_a.py": SNAPSHOT_TESTS.replace(/def test_box.*/, "") });
  expect((await server.call("execute_tests")).data.status).toBe("failed");
  for (const _ of [1, 2])
    expect((await server.call("execute_tests", { changed_only: true })).data.status).toBe("failed");
});
