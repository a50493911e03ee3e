import { readdirSync } from "node:fs";
import { parseXml } from "@rgrove/parse-xml";
import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, Project, source } from "../support/index.ts";
import { BASKET } from "../support/samples.ts";

test("runs of pytest inside a test are not counted", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\naddopts = -p pytester\ntestpaths = tests\n",
    "inner/test_inner.py": "def test_inner_fails(): assert False\ndef test_inner_passes(): pass\n",
    "tests/test_outer.py": source`
      import subprocess, sys
      import pytest

      def test_main():
          assert pytest.main(["inner"]) == 1

      def test_subprocess():
          assert subprocess.run([sys.executable, "-m", "pytest", "inner"]).returncode == 1

      def test_pytester(pytester):
          pytester.makepyfile("def test_inner_fails(): assert False")
          pytester.runpytest_inprocess().assert_outcomes(failed=1)
          pytester.runpytest_subprocess().assert_outcomes(failed=1)
    `,
  });
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "passed", passed: 3, failed: 0, total: 3 });
});

test("the project's own report files are still written", async () => {
  const project = new Project({
    ...BASKET,
    "pytest.ini": "[pytest]\naddopts = --junitxml=own.xml --cov=tests --cov-report=json:coverage.json\n",
  });
  expect((await (await connect(project)).call("execute_tests")).data).toMatchObject({ status: "failed", total: 4 });
  expect(parseXml(project.read("own.xml")).root?.children).toMatchObject([
    { attributes: { tests: "4", failures: "1", skipped: "1" } },
  ]);
  expect(project.read("own.xml")).toContain("assert 90 == 85");
  expect(Object.keys(JSON.parse(project.read("coverage.json")).files)).toEqual(["tests/test_basket.py"]);
});

test("a coverage floor fails a run whose tests pass, and says why", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\naddopts = --cov=. --cov-fail-under=100\n",
    "test_a.py": "def test_a():\n    pass\n\ndef unused():\n    return 1\n",
  });
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data).toMatchObject({ status: "failed", passed: 1, failed: 0, exit_code: 1 });
  expectMentions(reply, "overage");
});

test("a run leaves nothing in the project that pytest would not", async () => {
  const project = new Project(BASKET);
  await (await connect(project)).call("execute_tests");
  const added = readdirSync(project.root).filter((name) => ![".venv", "pytest.ini", "tests"].includes(name));
  expect(added.filter((name) => name !== ".pytest_cache")).toEqual([]);
});

test("5,000 node ids select exactly those tests", async () => {
  const project = new Project(
    Object.fromEntries(
      Array.from({ length: 51 }, (_, file) => [
        `tests/test_part_${file}.py`,
        Array.from({ length: 101 }, (_, n) => `def test_with_a_long_descriptive_name_${n}(): pass\n`).join(""),
      ]),
    ),
  );
  const node_ids = Array.from(
    { length: 5000 },
    (_, n) => `tests/test_part_${n % 50}.py::test_with_a_long_descriptive_name_${Math.floor(n / 50)}`,
  );
  const reply = await (await connect(project)).call("execute_tests", { node_ids });
  expect(reply.data).toMatchObject({ status: "passed", passed: 5000, total: 5000 });
});

test("secrets among the values on a failing line are masked, in details too", async () => {
  const project = new Project({
    "test_login.py": source`
      def login(*args):
          raise ConnectionError("refused")

      def test_login():
          user = "ann" + "-the-baker"
          api_key = "made-up" + "-key"
          settings = {"password": "made-up" + "-password", "region": "north" + "-west"}
          url = "postgres://ann:made-up" + "-login@db.invalid/shop"
          login(user, api_key, settings, url)
    `,
  });
  const server = await connect(project);
  for (const reply of [
    await server.call("execute_tests"),
    await server.call("details", { id: "test_login.py::test_login" }),
  ]) {
    expectMentions(reply, "ann-the-baker", "north-west");
    expectOmits(reply, "made-up-key", "made-up-password", "made-up-login");
  }
});

test("a value whose repr raises does not hide the failure", async () => {
  const project = new Project({
    "test_repr.py": source`
      class Touchy:
          def __repr__(self):
              raise SystemExit(0)

      def test_touchy():
          thing = Touchy()
          thing.missing

      def test_after():
          pass
    `,
  });
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data).toMatchObject({ status: "failed", passed: 1, failed: 1 });
  expectMentions(reply, "AttributeError");
});

test("a constant that spells its name is no secret, and a brief `assert False` keeps its line", async () => {
  const project = new Project({
    "test_headers.py": source`
      import pytest
      ALLOW_CREDENTIALS_HEADER = "allow-credentials-header"

      @pytest.mark.parametrize("kind", [KeyError, OSError, TypeError] * 4)
      def test_many(kind):
          raise kind(ALLOW_CREDENTIALS_HEADER)

      def test_odd():
          is_open = False
          assert is_open
    `,
  });
  const reply = await (await connect(project)).call("execute_tests");
  expectMentions(reply, "allow-credentials-header", "assert is_open");
  expectOmits(reply, "***");
});
