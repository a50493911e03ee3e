// A reply has what is needed to fix the failure.
import { encode } from "gpt-tokenizer";
import { expect, inject, test } from "vitest";
import { connect, expectMentions, expectOmits, Project, source } from "../support/index.ts";
import { isAtLeast } from "../support/toolchains.ts";

const SHOP = {
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "shop.py": source`
    def lookup(table, item):
        shelf = "cold"
        return table[item]

    def check(count, unit):
        if count < 0:
            raise ValueError("bad amount")

    def weigh(item):
        api_key = "k-0123456789"
        try:
            return lookup({}, item)
        except KeyError:
            fallback = -len(item)
            check(fallback, "g")
  `,
};

test("a lone failure has its frames and the values at its origin, and details has every local", async () => {
  const project = new Project({
    ...SHOP,
    "test_a.py": "import shop\ndef test_a():\n    basket = 7\n    shop.weigh('milk')\n",
  });
  const server = await connect(project);
  const reply = await server.call("execute_tests");
  expect(reply.data.failures).toMatchObject([
    { source: "shop.weigh('milk')", stack: ["shop.py:15 in weigh"], origin_values: { count: "-4", unit: "'g'" } },
  ]);
  for (const form of [reply.text, JSON.stringify(reply.data)]) expect(encode(form).length).toBeLessThanOrEqual(300);

  const whole = await server.call("details", { id: "test_a.py::test_a" });
  expectMentions(whole, "basket = 7", "fallback = -4", "shelf = 'cold'", "api_key = '***'");
  expectOmits(whole, "k-0123456789");
});

test("the text has an identical error and stack once, and the JSON keeps each entry", async () => {
  const tests = source`
    import shop
    def test_a(): shop.weigh("milk")
    def test_b(): assert 1 == 2
    def test_c(): shop.weigh("milk")
  `;
  const reply = await (await connect(new Project({ ...SHOP, "test_a.py": tests }))).call("execute_tests");
  for (const part of ["ValueError: bad amount", "shop.py:15 in weigh"]) {
    expect(reply.text.split(part), reply.text).toHaveLength(2);
    expect(JSON.stringify(reply.data).split(part)).toHaveLength(3);
  }
  expect(reply.text).toContain(
    'test_a.py::test_c\n  same error\n  test_a.py:4 def test_c(): shop.weigh("milk")\n  same stack\n',
  );
});

test("notes outlast the cutting of a long message, also on a cause", async () => {
  const tests = source`
    def noted(error, note):
        error.__notes__ = [note]
        return error
    def test_a():
        raise noted(ValueError("line\n" * 99), "for row 41") from noted(KeyError("k"), "in sheet 2")
  `;
  const reply = await (await connect(new Project({ "test_a.py": tests }))).call("execute_tests");
  expect(reply.data.failures?.[0]?.message).toMatch(/…\nfor row 41$/);
  expect(reply.data.failures?.[0]?.causes).toEqual(["caused by: KeyError: 'k'\nin sheet 2"]);
});

test("a print shows with -s too", async () => {
  const server = await connect(new Project({ "test_a.py": "def test_a(): print('net=100')\n" }));
  expectMentions(await server.call("execute_tests", { show_capture: true, args: ["-s"] }), "net=100");
});

test.runIf(isAtLeast(inject("versions").python, "3.10"))("last_failed repeats the seed that failed", async () => {
  const tests = "import random\ndef test_a(): assert random.random() < 0\n";
  const server = await connect(new Project({ "test_a.py": tests }, ["plugins"]));
  const first = await server.call("execute_tests");
  const again = await server.call("execute_tests", { last_failed: true });
  expect(first.data.seed).toBeTypeOf("number");
  expect(again.data).toMatchObject({
    seed: first.data.seed,
    failures: [{ message: first.data.failures?.[0]?.message }],
  });
});
