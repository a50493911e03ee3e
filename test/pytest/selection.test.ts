import { expect, test } from "vitest";
import { connect, expectMentions, Project, source } from "../support/index.ts";

test("xdist workers get every target of a list too long for a command line", async () => {
  const fileOf = (n: number) => `tests/integration/some_component_name/test_feature_number_${n}_behaviour.py`;
  const files = Object.fromEntries(
    Array.from({ length: 300 }, (_, n) => [fileOf(n), `def test_a(): assert ${n} != 150\n`]),
  );
  const server = await connect(new Project({ "pytest.ini": "", ...files }));
  const { data } = await server.call("execute_tests", { node_ids: Object.keys(files), workers: 2 });
  expect(data).toMatchObject({ status: "failed", passed: 299, failed: 1 });
});

test("a target in args runs beside the ids of its file", async () => {
  const server = await connect(
    new Project({ "test_a.py": "def test_ok(): pass\ndef test_bad(): assert 0\ndef test_c(): pass\n" }),
  );
  const { data } = await server.call("execute_tests", {
    node_ids: ["test_a.py::test_ok"],
    args: ["test_a.py::test_bad"],
  });
  expect(data).toMatchObject({ passed: 1, failed: 1, total: 2 });
});

test("last_failed reruns a failure in the way that it ran", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\naddopts = -m 'not slow'\nmarkers = slow\n",
    "test_a.py": "import pytest\n@pytest.mark.slow\ndef test_slow(): assert 0\ndef test_quick(): pass\n",
  });
  const server = await connect(project);
  await server.call("execute_tests", { markers: "slow" });
  expect((await server.call("execute_tests")).data.status).toBe("passed");
  expect((await server.call("execute_tests", { last_failed: true })).data).toMatchObject({ failed: 1, total: 1 });
});

test("last_failed follows a failure to its new parameter", async () => {
  const withParameter = (n: number) =>
    `import pytest\n@pytest.mark.parametrize("n", [${n}])\ndef test_p(n): assert n == 0\n`;
  const project = new Project({ "test_a.py": withParameter(2) });
  const server = await connect(project);
  await server.call("execute_tests");
  project.write({ "test_a.py": withParameter(3) });
  const { data } = await server.call("execute_tests", { last_failed: true });
  expect(data.failures?.map(({ id }) => id)).toEqual(["test_a.py::test_p[3]"]);
  project.write({ "test_a.py": withParameter(0) });
  expect((await server.call("execute_tests", { last_failed: true })).data.status).toBe("passed");
  expect((await server.call("execute_tests", { last_failed: true })).data.status).toBe("no_tests");
});

test("tests outside every inner package keep the root one suite", async () => {
  const project = new Project({
    "pyproject.toml": "",
    "plugin/pyproject.toml": "",
    "plugin/test_a.py": "def test_a(): pass\n",
    "src/templates/tests/test_t.py": "def test_t(): assert 0\n",
  });
  expect((await (await connect(project)).call("execute_tests")).data).toMatchObject({ passed: 1, failed: 1 });
});

test("a stray failure that is worded like a common one stays visible", async () => {
  const project = new Project({
    "test_a.py": source`
      import pytest
      @pytest.mark.parametrize("n", range(20))
      def test_many(n): assert n == -1
      def test_stray(): assert 7 == 8
    `,
  });
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data.failures?.map(({ count }) => count)).toEqual([20, undefined]);
  expectMentions(reply, "test_stray");
});

test("a coroutine that waits for ever is given with its line", async () => {
  const project = new Project({
    "test_a.py": source`
      import asyncio
      async def serve():
          await asyncio.Event().wait()
      def test_waits():
          asyncio.run(serve())
    `,
  });
  expectMentions(await (await connect(project)).call("execute_tests", { timeout: 6 }), "test_a.py:3");
});

test("a diff keeps a carriage return that is the difference", async () => {
  const project = new Project({ "test_a.py": 'def test_a(): assert "a\\r\\nb" == "a\\nb"\n' });
  const { data } = await (await connect(project)).call("execute_tests");
  expect(data.failures?.[0]?.diff).toContain("At character 1: 'a\\r\\nb' != 'a\\nb'");
});

test("the origin of a misspelt attribute is its use, not the proxy that it went through", async () => {
  const project = new Project({
    "lazy.py":
      "class Lazy:\n    def __getattr__(self, name):\n        return getattr([], name)\n    def size(self):\n        return self.lenght\n",
    "test_a.py": "from lazy import Lazy\ndef test_a(): Lazy().size()\n",
  });
  const { data } = await (await connect(project)).call("execute_tests");
  expect(data.failures).toMatchObject([{ origin: "lazy.py:5", origin_source: "return self.lenght" }]);
});
