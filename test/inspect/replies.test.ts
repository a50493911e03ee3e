// What an agent reads from inspect, what it refuses, and what it leaves behind.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, type Files, Project, runCli, source } from "../support/index.ts";
import { projectFor } from "../support/javascript-projects.ts";
import { committed } from "../support/repository.ts";

const SHOP = source`
  def net(prices):
      # Before tax.
      total = 0
      for price in prices:
          total += rounded(price)
      return total

  def rounded(price):
      return price - price % 10
`;
const DUE = { node_ids: ["test_shop.py::test_due"] };
const shop = (files: Files = {}) =>
  new Project({
    ".gitignore": ".venv\n__pycache__\n",
    "pytest.ini": "[pytest]\n",
    "shop.py": SHOP,
    "test_shop.py":
      "from shop import *\ndef test_due(): assert net(range(1000, 1040)) == 1\ndef test_none(): assert net([]) == 1\n",
    ...files,
  });
const tokensOf = ({ text, data }: { text: string; data: object }) =>
  Math.max(countTokens(text), countTokens(JSON.stringify(data)));

test("a wrong value leads to inspect, whose reply is short, and details has the rest", async () => {
  const server = await connect(shop());
  expectMentions(await server.call("execute_tests", DUE), "inspect");
  const reply = await server.call("inspect", { ...DUE, at: ["shop.py:5"], expressions: ["len(prices)"] });
  expect(reply.text).toContain("shop.py:5 total += rounded(price) (40 hits)\n  #1 total = 0; price = 1000\n");
  expect(reply.text).toContain("#40 total = 39570; price = 1039\n  each: prices = range(1000, 1040); len(prices) = 40");
  expect(tokensOf(reply)).toBeLessThanOrEqual(300);
  expectOmits(reply, "1020");
  expectMentions(await server.call("details"), "price = 1020");

  const tree = await server.call("inspect", DUE);
  expectMentions(tree, "net(prices=range(1000, 1040)) → 40600", "rounded(price=1039) → 1030");
  expectOmits(tree, "price=1020");
  expectMentions(await server.call("details", { id: "rounded" }), "40 calls", "rounded(price=1020) → 1020");
});

test("it writes no file, and leaves last_failed as it was", async () => {
  const project = committed(shop());
  const server = await connect(project);
  await server.call("execute_tests", { node_ids: ["test_shop.py::test_none"] });
  await server.call("inspect", { ...DUE, at: ["shop.py:5"] });
  expect(project.run("git", "status", "--porcelain")).toBe("");
  expectMentions(await server.call("execute_tests", { last_failed: true }), "test_none");
});

test("a large tree keeps the way to a changed function", async () => {
  const steps = Array.from({ length: 40 }, (_, n) => n);
  const code = (bonus: number) =>
    [
      `def run(order): return [${steps.map((n) => `step_${n}(order)`)}]`,
      ...steps.map((n) => `def step_${n}(order): return part_${n}(order, ${n})`),
      ...steps.map((n) => `def part_${n}(order, n): return n + ${n === 17 ? bonus : 0}`),
    ].join("\n");
  const project = committed(
    shop({ "shop.py": code(0), "test_shop.py": "from shop import run\ndef test_due(): assert not run('order 12')\n" }),
  );
  project.write({ "shop.py": code(500) });
  const reply = await (await connect(project)).call("inspect", DUE);
  expect(reply.text).toMatch(/\n {2}part_17\(.*n=17\) → 517 \[:59 changed\]/);
  expectOmits(reply, "part_12(");
  expect(tokensOf(reply)).toBeLessThanOrEqual(800);
});

test("secrets are masked, by their names and wherever else they turn up", async () => {
  const project = shop({
    "shop.py": "def sign(password, user):\n    header = user + ':' + password\n    return header\n",
    "test_shop.py": "from shop import sign\ndef test_due(): sign('hunter' + '2-swordfish', 'ann')\n",
  });
  const server = await connect(project);
  for (const args of [{}, { at: ["shop.py:3"], expressions: ["[password]"] }]) {
    const reply = await server.call("inspect", { ...DUE, ...args });
    expectMentions(reply, "ann:***");
    for (const each of [reply, await server.call("details")]) expectOmits(each, "swordfish");
  }
});

test("a secret stays masked under another name, in a wrapper, and in a field that is not printed", async () => {
  const project = shop({
    "shop.py": source`
      import dataclasses
      class Secret:
          def __init__(self, value): self._value = value
      @dataclasses.dataclass
      class Db:
          hosts: object
          auth: str = dataclasses.field(repr=False)
      def login(given, key, db): return False
    `,
    "test_shop.py": source`
      from shop import *
      def test_due():
          password, key, db = "sword" + "fish-1", Secret("sword" + "fish-2"), Db(object(), "sword" + "fish-3")
          is_in = login(password, key, db)
          assert is_in
    `,
  });
  const reply = await (await connect(project)).call("inspect", DUE);
  expectMentions(reply, "login(given='***', key=Secret(_value='***'), db=Db(hosts=<object>))");
});

test.for([
  ["while True: pass", "timeout"],
  ["import os; os._exit(3)", "crashed"],
])("what was seen before `%s` is kept", async ([code, status]) => {
  const project = shop({ "shop.py": `def net(prices):\n    size = len(prices)\n    ${code}\n` });
  const reply = await (await connect(project)).call("inspect", { ...DUE, at: ["shop.py:3"], timeout: 8 });
  expect(reply.data.status).toBe(status);
  expect(reply.text).toContain("size = 40");
});

test("bad input is refused, with its cause", async () => {
  const server = await connect(shop({ "notes.txt": "words\n" }));
  const refusals: [object, string][] = [
    [{ at: ["shop.py:2"] }, "shop.py:2 has no code that runs: # Before tax."],
    [{ at: ["shop.py:7"] }, "shop.py:7 has no code"],
    [{ at: ["shop.py:70"] }, "Its last is 9"],
    [{ at: ["shop.py"] }, "Write file:line"],
    [{ at: ["gone.py:1"] }, "gone.py"],
    [{ at: ["../outside.py:1"] }, "outside"],
    [{ at: ["notes.txt:1"] }, "notes.txt"],
    [{ expressions: ["total"] }, "Give at"],
    [{ node_ids: [] }, "name a test"],
    [{ node_ids: ["test_shop.py::test_gone"] }, "test_gone"],
  ];
  for (const [args, words] of refusals) {
    const reply = await server.call("inspect", { ...DUE, ...args });
    expect(reply.data.status, reply.text).toBe("error");
    expectMentions(reply, words);
  }
});

test("Playwright is refused by name", async () => {
  const tests = { "e2e/a.spec.js": 'const { test } = require("@playwright/test");\ntest("a", () => {});\n' };
  const manifest = JSON.stringify({ scripts: { test: "playwright test" } });
  const project = new Project({ "package.json": manifest, ...tests }, ["node"]);
  const { code, stdout, stderr } = await runCli(project, "inspect", "e2e/a.spec.js");
  expect([code, stdout + stderr]).toEqual([2, expect.stringMatching(/inspect.*Playwright/i)]);
});

test.for(["vitest", "jest"] as const)("in a warm %s server, a run after inspect is an ordinary one", async (runner) => {
  const tests = 'it("one", () => { require("../one.cjs")(1); if (globalThis.__assay__) throw new Error("watched"); });';
  const server = await connect(
    projectFor(runner, tests, { "one.cjs": "module.exports = (n) => {\n  return n;\n};\n" }),
  );
  for (const _ of [1, 2]) {
    expect((await server.call("execute_tests")).data.status).toBe("passed");
    expect((await server.call("inspect", { node_ids: ["test"], at: ["one.cjs:2"] })).text).toContain("n = 1");
  }
});
