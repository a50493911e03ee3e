// Which mutants a piece of JavaScript gets, and that its probes leave it as it was.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseSource } from "../../src/impact/javascript/parse.ts";
import { changeOf, edited } from "../../src/model/mutants/edits.ts";
import { isNewTest, unchangedTests } from "../../src/model/mutants/outlines.ts";
import { outlineJavaScript } from "../../src/verify/mutants/javascript/outline.ts";
import { readJavaScript } from "../../src/verify/mutants/javascript/statements.ts";

const read = (text: string, before?: string, path = "a.ts") =>
  readJavaScript({ path, text, before, lines: text.split("\n").map((_, at) => at + 1), name: "0" });
const changes = (text: string, before?: string) => read(text, before).mutants.map((each) => changeOf(each, text));

test.for([
  ["if (a < b) f();", ["condition → true", "condition → false", "< → <=", "removed"]],
  ["if (a && (b || c)) {}", ["condition → false", "a → true", "b || c → true", "b → false", "c → false"]],
  ["while (a) break;", ["condition → false", "removed"]],
  [
    "return a * 2 + b * 2;",
    [
      "returns undefined",
      "+ → -",
      "* → /, after return a",
      "2 → 3, after return a *",
      "* → /, after return a * 2 + b",
      "2 → 3, after return a * 2 + b *",
    ],
  ],
  ["return a ?? b;", ["returns undefined", "without a", "without b"]],
  ["return a.trim();", ["returns undefined", "without .trim()"]],
  ["this.a = f(b, c);", ["removed", "value → undefined", "without the argument c"]],
  ["return a === b;", ["returns undefined", "=== → !=="]],
  ["if (a > b) a = b;", ["condition → true", "condition → false", "removed", "value → undefined"]],
  ['throw new Error("It is " + a.trim());', ["removed"]],
  ["a *= 1; for (;;) continue; return;", ["1 → 2"]],
  ['if (a > 1) console.log(a + 1); this.logger.warn("a", 1); const message = `a`; type A = 1 | 2;', []],
  ['if (process.env.NODE_ENV !== "production" && a) f();', ["a → true", "removed"]],
  [
    "if (!a.take()) console.log(a); this.log.push(a); b = Math.log(+a + b);",
    [
      "condition → true",
      "condition → false",
      "removed",
      "removed",
      "value → undefined",
      "+ → -, after …b = Math.log(+a",
    ],
  ],
  ["if (a) { // pragma: no mutate\n f(1);\n }\n /* v8 ignore next */\n if (b) {\n g(2);\n }", ["removed", "1 → 2"]],
] as const)("%s", ([code, expected]) => {
  expect(changes(`function f() {\n${code}\n}`)).toEqual(expected);
});

test("a function with new types, comments or layout has not changed", () => {
  const before = "export function a(x) { return x + 1; }\nclass B { b() { return 2; } c() { return 3; } }";
  const after =
    "export function a(x: number): number {\n  return (x as number) + 1; // One.\n}\nclass B { b(): 2 { return 2; } c() { return 4; } }";
  expect(changes(after, before)).toEqual(["4 → 5"]);
});

test("a case, a parameter and the inside of an error each belong to a probe", () => {
  const text = "function f(\nb, a) {\nswitch (a) {\ncase 2:\nreturn;\n}\nthrow new Error(a, {\ncause: b });\n}";
  const owned = (line: number) =>
    readJavaScript({ path: "a.js", text, lines: [line], name: "0" }).lines.map(([at]) => at);
  expect([2, 4, 8].map(owned).map((lines, at) => lines.includes([2, 4, 8][at] ?? 0))).toEqual([true, true, true]);
});

test("a mutant does not continue a line that has no semicolon", () => {
  const text = "function f(a) {\n  a.push(1)\n  a.ok && (a.seen = true)\n}";
  const mutant = read(text).mutants.filter(({ change }) => change === "without a.ok");
  expect(new Function(`${edited(text, mutant)}; const a = []; f(a); return a.seen`)()).toBe(true);
});

test("probes keep the order of evaluation, the names of functions and `this`", () => {
  const text = `
    const seen = []
    const see = (value) => (seen.push(value), value)
    class A { name = () => 1; static size = see(2); get(n = see(3), { m = () => {} } = {}) { return m.name + this.name.name } }
    outer: for (let i = see(0); see(i) /* < */ < see(2); i++) if (i) continue outer; else if (!(see("a") && see(0))) see("b")
    ;[1].map((x) => ({ x: x > 0 ? see("c") : see("d") }))
    return [seen, new A().get(), see(null) ?? see("e")]`;
  const { edits, wraps } = read(text, undefined, "a.js");
  const compare = (_probe: string, left: number, operator: string, right: number) =>
    operator === "<" ? left < right : left > right;
  const probes = { hit() {}, test: (_probe: string, value: unknown) => value, compare };
  expect(new Function("__assay", edited(text, edits, wraps))(() => probes)).toEqual(new Function(text)());
});

test("the probed form and the mutants of Assay's own models parse", () => {
  const folder = join(import.meta.dirname, "../../src/model");
  for (const name of readdirSync(folder).filter((each) => each.endsWith(".ts"))) {
    const { text, edits, wraps, mutants } = read(readFileSync(join(folder, name), "utf8"));
    const some = mutants.filter((_, at) => at % 7 === 0).map((each) => edited(text, [each]));
    for (const each of [edited(text, edits, wraps), ...some]) expect(() => parseSource(name, each)).not.toThrow();
  }
});

const TESTS =
  'import { a } from "a";\ndescribe("s", () => {\n  it("one", () => a(1));\n  it.each([1])("n %s", a);\n});\n';
const outlines = (text: string) => ({ "t.js": outlineJavaScript("t.js", text) });

test.for([
  ["a new test and import", ['{ a } from "a";', '{ a, b } from "a";\nit("new", b);'], [true, true]],
  ["an edit to one test", ["a(1)", "a(2)"], [false, false]],
  ["an edit to a table", ["[1]", "[1, 2]"], [true, false]],
  ["a new hook", ['  it("one"', '  beforeEach(a);\n  it("one"'], undefined],
  ["another import", ['"a"', '"b"'], undefined],
  ["a skipped suite", ["describe(", "describe.skip("], undefined],
] as const)("which tests stay as they were after %s", ([, [from, to], expected]) => {
  const holds = unchangedTests(outlines(TESTS), outlines(TESTS.replace(from, to)));
  expect(holds && ["t.js::s > one", "t.js::s > n 1"].map(holds)).toEqual(expected);
});

test("a test is new if the base's file lacks it", () => {
  const today = outlines(`${TESTS}it("new", a);`);
  const ids = ["t.js::new", "t.js::s > one", "t.js::s > n 1", "other.js::x"];
  expect(ids.filter((id) => isNewTest(id, outlines(TESTS), today))).toEqual(["t.js::new"]);
  expect(ids.filter((id) => isNewTest(id, { "t.js": {} }, today))).toEqual(ids.slice(0, 3));
});
