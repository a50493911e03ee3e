// An edit to a docstring or an annotation reruns the tests that read it, in whatever way, and no others.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { connect, Project } from "../support/index.ts";
import { isAtLeast } from "../support/toolchains.ts";

const byFunction = isAtLeast(inject("versions").python, "3.12");

const SHOP = `import functools, typing
def logged(function):
    @functools.wraps(function)
    def wrapper(*args): return function(*args)
    return wrapper
class Till:
    "Class one."
    limit: int = 1
    def __init__(self, rate: int = 0): pass
    def pay(self, price: int):
        "Method one."
    @property
    def total(self):
        "Property one."
    @logged
    def refund(self):
        "Wrapped one."
class Kiosk(Till):
    def pay(self, price): pass
class Pair(typing.NamedTuple):
    left: int
def tax():
    "Function one."
TABLE = {"tax": tax}
def make(): return Till()
`;

/** What each test works out, and the text whose edit it must notice. */
const READS: [expression: string, text: string][] = [
  ["shop.Till.__doc__", "Class one"],
  ["shop.make().__doc__", "Class one"],
  ["(lambda till: type(till).__doc__)(shop.make())", "Class one"],
  ["(lambda kind: kind.__dict__.get('__doc__'))(shop.Till)", "Class one"],
  ["'{0.__doc__}'.format(shop.make())", "Class one"],
  ["operator.attrgetter('pay.__doc__')(shop.Till)", "Method one"],
  ["inspect.getdoc(shop.Kiosk.pay)", "Method one"],
  ["inspect.getdoc(shop.make().pay)", "Method one"],
  ["[each.__doc__ for each in vars(shop.Till).values() if callable(each)][1]", "Method one"],
  ["[getattr(shop.make().pay, name) for name in ('__name__', '__doc__')]", "Method one"],
  ["'Method one' in pydoc.render_doc(shop.Till)", "Method one"],
  ["inspect.getdoc(shop.Till.total)", "Property one"],
  ["inspect.getdoc(shop.make().refund)", "Wrapped one"],
  ["shop.TABLE.get('tax').__doc__", "Function one"],
  ["str(inspect.signature(shop.Till))", "rate: int"],
  ["str(typing.get_type_hints(shop.make().pay))", "price: int"],
  ["str(typing.get_type_hints(shop.Kiosk))", "limit: int"],
  ["str(inspect.signature(shop.Pair))", "left: int"],
  // The first of these leaves it in the library, where the second finds it.
  ["str(keeper.hints(shop.Till))", "rate: int"],
  ["str(keeper.hints(shop.Till))", "rate: int"],
];
const KEEPER = `import functools, typing
@functools.cache
def hints(kind): return typing.get_type_hints(kind.__init__)
`;

test("the readers of a description rerun, and those that only use the class do not", async () => {
  const head = "import inspect, operator, pydoc, typing, keeper, shop\nfrom seen import check\n";
  const tests = READS.map(([expression], index) => `def test_${index}(): check(${index}, ${expression})\n`);
  const project = new Project({
    "pytest.ini": "[pytest]\npythonpath = . vendor/site-packages\n",
    "vendor/site-packages/keeper.py": KEEPER,
    "shop.py": SHOP,
    "seen.py":
      "import os\ndef check(index, value):\n    with open(f\"{os.environ['LOG']}/{index}\", 'w') as file: file.write(repr(value))\n",
    "test_reads.py": head + tests.join(""),
    "test_uses.py": "import shop\ndef test_uses(): assert [shop.Till][0]().pay(1) is None\n",
  });
  project.env.LOG = project.scratch;
  const server = await connect(project);
  const values = () => READS.map((_, index) => readFileSync(join(project.scratch, String(index)), "utf8"));
  expect((await server.call("execute_tests")).data.status).toBe("passed");

  for (const text of new Set(READS.map(([, each]) => each))) {
    const before = values();
    project.write({ "shop.py": project.read("shop.py").replace(text, text.replace(/one|int$/, "bytes")) });
    const reply = await server.call("execute_tests", { changed_only: true });
    const after = values();
    const blind = READS.filter(([, each], index) => each === text && after[index] === before[index]);
    expect(blind, reply.text).toEqual([]);
    if (byFunction && /Method|Class/.test(text)) expect(reply.data.unaffected, text).toBeGreaterThan(0);
  }
});

test("watching a read neither keeps a variable alive nor empties locals()", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\n",
    "test_a.py": `import weakref
class Job: "A job."
def test_lets_go():
    job = Job()
    held = weakref.ref(job)
    assert job.__doc__
    del job
    assert held() is None
def test_keeps_locals():
    job = Job()
    variables = locals()
    text = job.__doc__
    assert text and variables["job"] is job
`,
  });
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ passed: 2 });
});
