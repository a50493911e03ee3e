import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, runCli } from "../support/index.ts";
import { changed, EDGE_TEST, FEE, WEAK_TEST } from "../support/mutation.ts";

test("mutate shows an untested boundary, an unrun line and an idle test, and passes once they are tested", async () => {
  const tip = "\ndef tip():\n    return 2\n";
  const idle = "def test_idle(): assert 1 + 1 == 2\n";
  const project = changed({ "shop.py": FEE + tip, "test_shop.py": WEAK_TEST, "test_idle.py": idle }, { "shop.py": "" });
  const state = () => [project.run("git", "diff"), project.run("git", "status", "--short", "--ignored")];
  const before = state();
  const server = await connect(project);

  const reply = await server.call("mutate");
  expect(reply.data).toMatchObject({
    ...{ status: "failed", tried: 3, noticed: 2 },
    survivors: [{ file: "shop.py", line: 2, source: "if age < 18:", change: "< → <=" }],
    uncovered: [{ file: "shop.py", lines: "7" }],
    passes_at_base: ["test_idle.py::test_idle"],
  });
  expectMentions(reply, "if age < 18:", "< → <=", "test_idle.py::test_idle");
  expect(state()).toEqual(before);
  const details = await server.call("details", { id: "shop.py:3" });
  expectMentions(details, "0 → 1 (test_shop.py::test_fee)");
  expectOmits(details, "<=");

  project.write({ "shop.py": FEE, "test_shop.py": WEAK_TEST + EDGE_TEST });
  expect(await runCli(project, "mutate")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^passed: tests noticed 5 of 5 mutants/),
  });
});
