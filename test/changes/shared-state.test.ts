// Generated projects whose tests share state. Every test logs the value that it saw. After each edit, the last value
// that each logged under changed_only, however long ago, must be the one that it logs in a cold, full run.

import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, inject, test } from "vitest";
import { connect, type Files, Project } from "../support/index.ts";
import { isAtLeast } from "../support/toolchains.ts";

const byFunction = isAtLeast(inject("versions").python, "3.12");

/** `f` is the function's name, `k` a number, and `g` a call of an earlier function. */
const SHAPES: ((f: string, k: number, g: string) => string)[] = [
  (f, k) => `def ${f}():\n    return ${k}`,
  (f, k, g) => `def ${f}():\n    return ${g} + ${k}`,
  (f, k) => `K_${f} = ${k}\ndef ${f}():\n    return K_${f}`,
  (f, k) => `def ${f}(n=${k}):\n    return n`,
  (f, k, g) => `V_${f} = ${g} + ${k}\ndef ${f}():\n    return V_${f}`,
  (f, k, g) => `@functools.cache\ndef ${f}():\n    return ${g} + ${k}`,
  (f, k, g) =>
    `_${f} = None\ndef ${f}():\n    global _${f}\n    if _${f} is None:\n        _${f} = ${g} + ${k}\n    return _${f}`,
  (f, k) => `def ${f}(seen=[]):\n    seen.append(1)\n    return len(seen) + ${k}`,
  (f, k) => `def ${f}():\n    state.SHARED["a"] = ${k}\n    return 1`,
  (f, k) => `def ${f}():\n    return state.SHARED.get("a", ${k})`,
  (f, k) => `def ${f}():\n    state.box.size += ${k}\n    return 1`,
  (f, k) => `def ${f}():\n    return state.box.doubled() + ${k}`,
  (f, k) => `def ${f}():\n    state.Box.limit = ${k}\n    return 1`,
  (f, k) => `def ${f}():\n    return state.Box().limit + ${k}`,
  (f, k) => `def ${f}():\n    os.environ["SHOP_RATE"] = "${k}"\n    return 1`,
  (f, k) => `def ${f}():\n    return int(os.environ.get("SHOP_RATE", ${k}))`,
  (f, k, g) =>
    `class C_${f}:\n    n = ${k}\n    @functools.cached_property\n    def v(self):\n        return self.n + ${g}\no_${f} = C_${f}()\ndef ${f}():\n    return o_${f}.v`,
  (f, k) => `@state.register\ndef ${f}():\n    return ${k}`,
  (f, k) => `def ${f}():\n    return len(state.REGISTERED) + ${k}`,
  (f, k) => `def ${f}():\n    import late\n    late.CALLS.append(${k})\n    return sum(late.CALLS)`,
  (f, k) => `def ${f}():\n    with open("data${k % 2}.txt") as file:\n        return int(file.read())`,
];
const STATE = `SHARED = {}
REGISTERED = []
def register(function):
    REGISTERED.append(function)
    return function
class Box:
    limit = 1
    def __init__(self):
        self.size = 1
    def doubled(self):
        return self.size * 2
box = Box()
`;
const [FUNCTIONS, TESTS, EDITS] = [9, 12, 8];

const upTo = (count: number) => fc.nat(count - 1);
const definition = fc.record({ shape: upTo(SHAPES.length), k: upTo(9), callee: upTo(FUNCTIONS) });
/** The function that a test calls; or none, where that test does not exist. */
const call = fc.option(upTo(FUNCTIONS), { freq: 6 });
const edit = fc.oneof(
  { weight: 3, arbitrary: fc.record({ at: upTo(FUNCTIONS), definition }) },
  { weight: 3, arbitrary: fc.record({ at: upTo(FUNCTIONS), k: upTo(9) }) },
  { weight: 2, arbitrary: fc.record({ at: upTo(TESTS), call }) },
  { weight: 1, arbitrary: fc.record({ at: upTo(2), data: upTo(9) }) },
);
const exactly = <Value>(each: fc.Arbitrary<Value>, count: number) =>
  fc.array(each, { minLength: count, maxLength: count });
const stories = fc.record({
  definitions: exactly(definition, FUNCTIONS),
  calls: exactly(call, TESTS),
  edits: exactly(edit, EDITS),
});
type Story = typeof stories extends fc.Arbitrary<infer Value> ? Value : never;

const moduleOf = (index: number): number => Math.floor(index / 3);

function filesOf({ definitions, calls }: Story): Files {
  const files: Files = {};
  const append = (file: string, head: string, text: string) =>
    Object.assign(files, { [file]: `${files[file] ?? head}${text}\n` });
  for (const [index, { shape, k, callee }] of definitions.entries()) {
    const [own, other] = [moduleOf(index), callee % Math.max(index, 1)];
    const g = index === 0 ? "1" : `${moduleOf(other) === own ? "" : `m${moduleOf(other)}.`}f${other}()`;
    const head = `import functools, os, state\n${["import m0\n", "import m1\n"].slice(0, own).join("")}`;
    append(`m${own}.py`, head, SHAPES[shape]?.(`f${index}`, k, g) ?? "");
  }
  for (const [index, callee] of calls.entries()) {
    const head = "import unittest, m0, m1, m2\nfrom log import check\nclass Test(unittest.TestCase):\n    pass\n";
    const body = `    def test_${index}(self):\n        check(${index}, m${moduleOf(callee ?? 0)}.f${callee}())`;
    append(`test_${index % 3}.py`, head, callee === null ? "" : body);
  }
  return files;
}

const seed = Number(process.env.ASSAY_TEST_SEED ?? 1);
const count = Number(process.env.ASSAY_TEST_STORIES ?? 4);
const generated = fc.sample(fc.noBias(stories), { seed, numRuns: count });

test.for(generated.map((story, index) => ({ story, index, framework: index % 4 === 3 ? "unittest" : "pytest" })))(
  "changed_only sees what a cold run does: project $index, under $framework",
  async ({ story, framework }) => {
    const project = new Project({
      ...filesOf(story),
      ...{
        "state.py": STATE,
        "late.py": "CALLS = []\n",
        "data0.txt": "1",
        "data1.txt": "2",
        "pytest.ini": "[pytest]\n",
      },
      "log.py": `import os\ndef check(test, value):\n    with open(f"{os.environ['LOG']}/{test}", "w") as file:\n        file.write(str(value))\n    assert value != 7\n`,
    });
    const [ours, cold] = [join(project.scratch, "ours"), join(project.scratch, "cold")];
    const valuesIn = (folder: string, tests = readdirSync(folder)) =>
      Object.fromEntries(tests.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
    mkdirSync(ours);
    project.env.LOG = ours;
    const server = await connect(project);
    await server.call("execute_tests", { framework });
    project.env.LOG = cold;

    let unaffected = 0;
    for (const change of story.edits) {
      if ("definition" in change) story.definitions[change.at] = change.definition;
      else if ("k" in change) Object.assign(story.definitions[change.at] ?? {}, { k: change.k });
      else if ("call" in change) story.calls[change.at] = change.call;
      else project.write({ [`data${change.at}.txt`]: String(change.data) });
      project.write(filesOf(story));
      const reply = await server.call("execute_tests", { framework, changed_only: true });
      rmSync(cold, { recursive: true, force: true });
      mkdirSync(cold);
      // A quick edit of the same size would leave bytecode stale.
      rmSync(project.path("__pycache__"), { recursive: true, force: true });
      project.run("bash", "-c", '.venv/bin/python -m "$0" || true', framework);
      const expected = valuesIn(cold);
      const context = `${JSON.stringify(change)}\n${reply.text}\n${Object.values(filesOf(story)).join("\n")}`;
      expect(valuesIn(ours, Object.keys(expected)), context).toEqual(expected);
      expect(reply.data.status, context).toBe(Object.values(expected).includes("7") ? "failed" : "passed");
      unaffected += Number(reply.data.unaffected ?? 0);
    }
    // Every test imports every module.
    if (byFunction) expect(unaffected).toBeGreaterThan(0);
  },
);
