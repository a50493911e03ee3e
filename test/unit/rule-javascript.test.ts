import { expect, test } from "vitest";
import { outlineOf } from "../../src/impact/javascript/outline.ts";
import { type Knowledge, noKnowledge } from "../../src/impact/knowledge.ts";
import { Plan } from "../../src/impact/plan.ts";
import { unit } from "../../src/impact/units.ts";

const SOURCES: Record<string, string> = {
  "/p/tax.ts": `
    import { round } from "./round";
    const RATE = 20;
    export interface Sale { net: number }
    export function tax(net: number): number { return round(net * RATE); }
    export const refund = (net: number) => -net;
    export class Till { open = false; ring(): number { return parseInt("1"); } }
    export default refund;
    globalThis.ready = true;`,
  "/p/round.ts": "export function round(n: number): number { return Math.round(n); }",
  "/p/index.ts": 'export * from "./tax"; export * as all from "./tax"; import * as t from "./tax"; export default t;',
  "/p/tax.test.ts": 'import { tax } from "./index"; it("a", () => tax(1));',
  "/p/refund.test.ts": 'import { refund } from "./index"; it("a", () => refund(1)); it("b", () => {});',
  "/p/till.test.ts": 'import * as shop from "./index"; it("a", () => new shop.Till().ring()); it("b", () => {});',
  "/p/api.test.ts": 'import { all } from "./index"; it("a", () => Object.keys(all)); it("b", () => {});',
  "/p/list.test.ts": 'import * as shop from "."; it("a", () => Object.keys(shop)); it("b", () => {});',
  "/p/maths.test.ts":
    'import * as maths from "./round.js"; import back from "./tax"; it("a", () => [maths, back]); it("b", () => {});',
  "/p/round.test.ts": 'import { round } from "./round"; it("a", () => round(1)); it("b", () => {});',
};
const BARREL = ["/p/index.ts", "/p/tax.ts", "/p/round.ts"];
/** The modules that each test file loaded, and the functions that it entered there. */
const REACHED: Record<string, [string[], RegExp]> = {
  tax: [BARREL, /^(tax|round)\./],
  refund: [BARREL, /^refund/],
  till: [BARREL, /^Till/],
  api: [BARREL, /^$/],
  list: [BARREL, /^$/],
  maths: [BARREL, /^$/],
  round: [["/p/round.ts"], /^round/],
};

function knowledge(checksTypes: boolean): Knowledge {
  const known = { ...noKnowledge("file"), checksTypes };
  for (const [file, text] of Object.entries(SOURCES))
    known.outlines.set(file, outlineOf(file, text) ?? expect.fail(file));
  for (const [name, [modules, entered]] of Object.entries(REACHED)) {
    const own = `/p/${name}.test.ts`;
    const uses = [own, ...modules].flatMap((file) => [
      unit.module(file),
      ...(known.outlines.get(file)?.functions ?? [])
        .filter(({ key }) => file === own || entered.test(key))
        .map(({ key }) => unit.function(file, key)),
    ]);
    known.tests.set(unit.test(own), { uses, state: "holds", count: name === "tax" ? 1 : 2, skipped: 0 });
  }
  return known;
}

function selected(from: string, to: string, checksTypes = false): string {
  const file = "/p/tax.ts";
  const text = SOURCES[file] ?? "";
  expect(text).toContain(from);
  const plan = new Plan(knowledge(checksTypes), { isIgnored: () => false, rerunsAll: () => false, shown: String });
  const edit = { outline: outlineOf(file, text.replace(from, to)), inert: new Map([["node:os", new Map()]]) };
  plan.consider({ changes: [{ path: file, kind: "changed" }], variables: [], edits: new Map([[file, edit]]) });
  const due = Object.keys(REACHED).filter((name) => !plan.holds(unit.test(`/p/${name}.test.ts`)));
  return plan.everything ? "everything" : due.join(" ");
}

const LOADERS = "tax refund till api list maths";

// Where an edit reaches no test, `tax` runs as the smallest file that loads the module.
test.for([
  ["a comment", "const RATE", "/** In percent. */ const RATE", ""],
  ["a type", "net: number }", "net: bigint }", ""],
  ["a parameter's type", "(net: number) =>", "(net: any) =>", ""],
  ["a cast", "-net", "-(net as number)", ""],
  ["a body", "-net", "net", "refund"],
  ["a method's body", '"1"', '"2"', "till"],
  ["a constant", "= 20", "= 21", "tax"],
  ["a field", "open = false", "open = true", "till api list"],
  ["a new method", "open = false;", "open = false; then() {}", "till api list"],
  ["a new parameter", "(net: number) =>", "(net: number, why) =>", "refund api list maths"],
  ["making a function async", "= (net: number) =>", "= async (net: number) =>", "refund api list maths"],
  ["a new helper", "const RATE", "function helper() {} const RATE", "tax"],
  ["a helper that hides a global", "const RATE", "function parseInt() {} const RATE", "till"],
  ["a new export", "const RATE", "export const TIP = new Set([1]); const RATE", "api list"],
  ["an export that is gone", "export const refund", "const refund", "refund api list"],
  ["an import of Node's", "const RATE", 'import { EOL } from "node:os"; const RATE', "tax"],
  ["another name from the same module", "{ round }", "{ round, floor }", "tax"],
  ["an import of a package", "const RATE", 'import "polyfill"; const RATE', LOADERS],
  ["a statement with an effect", "ready = true", "ready = false", LOADERS],
  ["a constant that calls", "const RATE", "const ID = next(); const RATE", LOADERS],
  ["a constant that reads an import", "const RATE", "const ALIAS = round; const RATE", LOADERS],
  ["a pragma", "const RATE", "/** @jsx h */ const RATE", LOADERS],
  ["a syntax error", "const RATE", "const const RATE", LOADERS],
])("%s", ([, from = "", to = "", expected]) => {
  expect(selected(from, to)).toBe(expected);
});

test.for([
  ["a type may break any file", "net: number }", "net: bigint }", "everything"],
  ["so may a body whose type is inferred", "-net", "String(net)", "everything"],
  ["a body whose type is declared concerns its own file", '"1"', '"2"', "till"],
  ["a comment may silence an error there", "const RATE", "// @ts-expect-error\nconst RATE", "tax"],
])("where types are checked, %s", ([, from = "", to = "", expected]) => {
  expect(selected(from, to, true)).toBe(expected);
});
