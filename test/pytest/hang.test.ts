import { expect, test } from "vitest";
import { connect, expectMentions, Project, source } from "../support/index.ts";

const FILES = {
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "oven.py": source`
    import threading

    def preheat():
        threading.Event().wait(90)
  `,
  "test_oven.py": source`
    import oven

    def test_quick():
        pass

    def test_bakes():
        oven.preheat()
  `,
};

test.for([
  { where: "in the runner", args: { timeout: 4 } },
  { where: "in an xdist worker", args: { timeout: 7, workers: 1 } },
])("a test that hangs $where is named with its line", async ({ args }) => {
  const reply = await (await connect(new Project(FILES))).call("execute_tests", args);
  expect(reply.data).toMatchObject({ status: "timeout", passed: 1 });
  expectMentions(reply, "test_oven.py::test_bakes", "oven.py:4");
});

test("a file that hangs on import is named", async () => {
  const project = new Project({ ...FILES, "test_oven.py": "import oven\noven.preheat()\n" });
  const reply = await (await connect(project)).call("execute_tests", { timeout: 4 });
  expect(reply.data.status).toBe("timeout");
  expectMentions(reply, "test_oven.py");
});
