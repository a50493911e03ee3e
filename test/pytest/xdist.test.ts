import { expect, test } from "vitest";
import { connect, expectMentions, Project, source } from "../support/index.ts";

test("workers run the tests in xdist, each counted once", async () => {
  const project = new Project({
    "test_pool.py": source`
      import os
      import pytest

      @pytest.mark.parametrize("n", range(6))
      def test_in_worker(n):
          assert os.environ["PYTEST_XDIST_WORKER_COUNT"] == "2"

      def test_left_out():
          pass

      def test_lookup():
          prices = {"OAT": 2}
          prices["oat"]
    `,
  });
  const reply = await (await connect(project)).call("execute_tests", { workers: 2, keywords: "not left_out" });
  expect(reply.data).toMatchObject({ status: "failed", passed: 6, failed: 1, total: 7 });
  expect(reply.data.failures).toMatchObject([{ id: "test_pool.py::test_lookup", line: 13 }]);
  expectMentions(reply, "KeyError", "OAT");
});

test("workers without xdist is refused by name", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\naddopts = -p no:xdist\n",
    "test_a.py": "def test_a(): pass\n",
  });
  const reply = await (await connect(project)).call("execute_tests", { workers: 2 });
  expect(reply.data.status).toBe("error");
  expectMentions(reply, "workers", "pytest-xdist");
});

test("an id from a loadgroup run is accepted back", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\naddopts = -n 1 --dist loadgroup\n",
    "test_group.py": source`
      import pytest

      @pytest.mark.xdist_group("db")
      @pytest.mark.parametrize("user", ["ann@shop", "bob"])
      def test_login(user):
          assert user == "bob"
    `,
  });
  const server = await connect(project);
  const first = await server.call("execute_tests");
  const id = "test_group.py::test_login[ann@shop]";
  expect(first.data).toMatchObject({ status: "failed", passed: 1, failures: [{ id }] });
  const again = await server.call("execute_tests", { node_ids: [id] });
  expect(again.data).toMatchObject({ status: "failed", total: 1, failures: [{ id }] });
});

test("a worker that dies fails its test, and the run goes on", async () => {
  const project = new Project({
    "test_crash.py": source`
      import os

      def test_before():
          pass

      def test_dies():
          os._exit(1)

      def test_after():
          pass
    `,
  });
  const reply = await (await connect(project)).call("execute_tests", { workers: 1 });
  expect(reply.data).toMatchObject({ status: "failed", passed: 2, failures: [{ id: "test_crash.py::test_dies" }] });
  expectMentions(reply, "crashed");
});
