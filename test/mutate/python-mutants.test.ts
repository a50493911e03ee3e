// Which mutants a piece of Python gets, from the real parser.
import { expect, test } from "vitest";
import type { MutableSource } from "../../protocol/mutants.ts";
import { edited } from "../../src/model/mutants/edits.ts";
import { Project, source } from "../support/index.ts";

const HELPER = `${import.meta.dirname}/../../reporters/python/assay_mutants.py`;

function read(project: Project, texts: readonly string[]): MutableSource[] {
  const requests = texts.map((text, at) => {
    project.write({ [`${at}.py`]: text });
    return { path: `${at}.py`, name: "0", lines: text.split("\n").map((_, line) => line + 1) };
  });
  project.write({ requests: JSON.stringify(requests) });
  const printed = project.run("sh", "-c", '.venv/bin/python -B "$0" < requests', HELPER);
  return JSON.parse(printed).map(({ value }: { value: MutableSource }) => value);
}

const CASES: [string, string[]][] = [
  ["if a < b: g()", ["condition → True", "condition → False", "< → <=", "removed"]],
  ["if a and (b or c): pass", ["condition → False", "a → True", "b or c → True", "b → False", "c → False"]],
  ["return (a) // 2", ["returns None", "// → *", "2 → 3"]],
  ["return a or b", ["returns None", "without a", "without b"]],
  ["return a is None", ["returns None", "a is None → a is not None"]],
  [
    "self.a = g(b.strip(), key=c, strict=True, timeout=3)",
    ["removed", "without .strip()", "without key=", "True → False"],
  ],
  ["return a if a < b else b", ["returns None", "condition → True", "condition → False"]],
  ['raise ValueError(f"It is {a + 1}")', ["removed"]],
  ['a *= 1; assert a > 1; x: int; msg = "a"; return', ["1 → 2"]],
  ['if a > 1: logging.getLogger("a").info(a + 1); warnings.warn("a", stacklevel=2)', []],
  ["if sys.version_info < (3, 10) and self.platform.has(a): g()", ["self.platform.has(a) → True", "removed"]],
  ["if not a.take(): print(a)", ["condition → True", "condition → False"]],
  ["a = math.log(b * c)", ["value → None", "* → /"]],
  ["if a:  # pragma: no cover\n        g(1)", []],
];

test("the mutants of each kind of statement", () => {
  const found = read(
    new Project(),
    CASES.map(([code]) => `def f():\n    ${code}\n`),
  );
  expect(found.map(({ mutants }, at) => [CASES[at]?.[0], mutants.map(({ change }) => change)])).toEqual(CASES);
});

test("probes keep the order of evaluation, and every mutant compiles", () => {
  const text = source`
    """A docstring."""
    from __future__ import annotations
    import contextlib
    seen = []
    def see(value, scale=1):
        """Another."""
        seen.append(value); return value
    class A:
        size = [see(n) for n in see((1, 2)) if"😀"and n>1]
    for a, b in (1, 2), (2, 2):
        if (see(a)  # <
            ) < (see(b)) or not (see(0) and see(4)): see("é")
        elif (c := see(a)): break
    with contextlib.nullcontext(see(5)) as d: see((lambda x: x + 1 if x >= 5 else -x)(d))
    print(seen, __doc__, see.__doc__, see(0) or see(None), *sorted(x for x in [2, 1]))
  `;
  const project = new Project();
  const [{ edits, wraps, mutants }] = read(project, [text]) as [MutableSource];
  project.write({
    "probed.py": edited(text, edits, wraps),
    ...Object.fromEntries(mutants.map((each, at) => [`mutants/m${at}.py`, edited(text, [each])])),
  });
  const probes = HELPER.replace("assay_mutants.py", "assay_mutate/probes.py");
  const run = "import runpy, sys; runpy.run_path(sys.argv[1])['probes_for']('log'); runpy.run_path(sys.argv[2])";
  const python = (...args: string[]) => project.run(".venv/bin/python", "-B", ...args);
  expect(python("-c", run, probes, "probed.py")).toBe(python("0.py"));
  expect(mutants.length).toBeGreaterThan(20);
  expect(python("-W", "ignore", "-m", "compileall", "-q", "mutants")).toBe("");
});
