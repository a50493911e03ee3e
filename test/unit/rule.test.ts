import { describe, expect, test } from "vitest";
import type { Names, Outline, Statement } from "../../protocol/uses.ts";
import { type Knowledge, noKnowledge } from "../../src/impact/knowledge.ts";
import { Plan } from "../../src/impact/plan.ts";
import type { Differences } from "../../src/impact/rule.ts";
import type { Change } from "../../src/impact/snapshot.ts";
import { stateAfter, type WritingRun } from "../../src/impact/state-changes.ts";
import { ANY_FILE, SESSION, unit } from "../../src/impact/units.ts";

const SHOP = "/p/shop.py";
const fn = (name: string, mentions: string[] = []) => ({ key: `${name}#1`, hash: name, mentions: [name, ...mentions] });
const RATE: Statement = { hash: "rate", binds: ["RATE"], mentions: ["load"] };
const SETUP: Statement = { hash: "setup", binds: [], mentions: ["configure"], kind: "effect" };
const TAX: Statement = { hash: "tax", description: "old", binds: ["tax"], mentions: [] };
const OUTLINE: Outline = {
  functions: [
    fn("tax", ["RATE"]),
    fn("load"),
    fn("configure"),
    fn("help", ["&tax"]),
    fn("colour", ["&.TERM"]),
    fn("memo", ["SEEN"]),
  ].map((each, line) => ({ ...each, span: [line, line] })),
  statements: [RATE, SETUP, TAX],
};
const NAMES: Names = { [SHOP]: { RATE: ["v20"], SEEN: ["v0"], tax: ["b1"] } };
const enters = (name: string): string[] => [unit.function(SHOP, `${name}#1`)];
const USES: Record<string, string[]> = {
  ...Object.fromEntries(["tax", "help", "colour"].map((name) => [name, enters(name)])),
  ...{ fills: [...enters("memo"), unit.read("/p/seed.txt")], recalls: [...enters("memo"), unit.read("/p/key.txt")] },
  ...{ lists: [unit.list("/p/cases")], looks: [unit.stat("/p/closed")], shares: ["fixture\0door"], spawns: [ANY_FILE] },
};
const id = (name: string): string => unit.test("/p/test_shop.py", name);

function knowledge(): Knowledge {
  return {
    ...{ ...noKnowledge("function"), names: NAMES, outlines: new Map([[SHOP, OUTLINE]]) },
    effects: [unit.statement(SHOP, "setup")],
    owners: new Map([
      [SESSION, [unit.read("/p/hooks.cfg"), unit.read("/env/site-packages/lib.py")]],
      ["fixture\0door", [unit.read("/p/door.txt")]],
      [unit.statement(SHOP, "rate"), enters("load")],
      [unit.statement(SHOP, "setup"), enters("configure")],
      [unit.statement(SHOP, "tax"), []],
    ]),
    tests: new Map(
      Object.entries(USES).map(([name, uses]) => [
        id(name),
        { uses, state: "holds", count: 1, skipped: 0, shape: "s" },
      ]),
    ),
    state: new Map([[`${SHOP}\0SEEN`, { writes: [{ writers: [id("fills")], value: "1" }], isUnsteady: false }]]),
  };
}

function planFor(differences: Partial<Differences>, known = knowledge()): Plan {
  const at = {
    isIgnored: (path: string) => path.includes("/out/"),
    rerunsAll: (path: string) => path.endsWith(".sql"),
  };
  const plan = new Plan(known, { ...at, shown: (path) => path.replace("/p/", "") });
  plan.consider({ changes: [], variables: [], edits: new Map(), ...differences });
  return plan;
}

const due = (plan: Plan): string =>
  plan.everything ??
  Object.keys(USES)
    .filter((name) => !plan.holds(id(name)))
    .join(" ");

test.for<[string, Change["kind"], string]>([
  ["README.md", "changed", "spawns"],
  ["web/app.ts", "changed", "spawns"],
  ["package.json", "changed", "spawns"],
  ["out/log.txt", "changed", "spawns"],
  ["unused.py", "changed", "spawns"],
  ["notes.txt", "was added", "spawns"],
  ["door.txt", "changed", "shares spawns"],
  ["cases/b.txt", "was added", "lists spawns"],
  ["closed", "was added", "looks spawns"],
  ["seed.txt", "changed", "fills spawns"],
  ["key.txt", "changed", "fills recalls spawns"],
  ["hooks.cfg", "changed", "hooks.cfg changed"],
  ["unread.bin", "changed", "unread.bin changed"],
  ["tox.ini", "was added", "tox.ini was added"],
  ["out/.env", "was added", "out/.env was added"],
  ["out/schema.sql", "was added", "out/schema.sql was added"],
  ["shop.py", "changed during the last run", "shop.py changed during the last run"],
])("%s %s", ([name, kind, expected]) => {
  expect(due(planFor({ changes: [{ path: `/p/${name}`, kind }] }))).toBe(expected);
});

test.for([
  ["TERM", "colour"],
  ["CLAUDECODE", ""],
  ["PATH", "spawns"],
  ["DATABASE_URL", "the variable DATABASE_URL changed"],
])("the variable %s", ([name = "", expected]) => {
  expect(due(planFor({ variables: [name] }))).toBe(expected);
});

describe("an edit to", () => {
  const body = (name: string): Partial<Outline> => ({
    functions: OUTLINE.functions.map((each) => (each.key === `${name}#1` ? { ...each, hash: "new" } : each)),
  });
  const added = (statement: Statement): Partial<Outline> => ({ statements: [...OUTLINE.statements, statement] });
  test.for<[string, Partial<Outline>, Record<string, string[]>, string]>([
    ["a comment", {}, {}, ""],
    ["a body", body("tax"), {}, "tax"],
    ["a function that gives a constant the same value", body("load"), {}, ""],
    ["a function that gives it another", body("load"), { RATE: ["v21"] }, "tax"],
    ["a function that acts on import", body("configure"), {}, "shop.py changed"],
    ["a docstring", { statements: [RATE, SETUP, { ...TAX, description: "new" }] }, {}, "help"],
    ["a default", {}, { tax: ["b2"] }, "tax help"],
    ["add a helper", added({ hash: "new", binds: ["tip"], mentions: [] }), { tip: ["b3"] }, ""],
    [
      "add a function that its decorator keeps",
      added({ hash: "new", binds: ["tip"], mentions: [], kind: "decorated" }),
      { tip: ["b3"] },
      "shop.py changed",
    ],
    ["add an effect", added({ ...SETUP, hash: "new" }), {}, "shop.py changed"],
    ["add an effect that does not run", added({ ...SETUP, hash: "idle" }), {}, ""],
    ["remove an effect", { statements: [RATE, TAX] }, {}, "shop.py changed"],
  ])("%s", ([, edit, names, expected]) => {
    const outline = { ...OUTLINE, ...edit };
    const ran = outline.statements.filter(({ hash }) => hash !== "idle").map(({ hash }) => unit.statement(SHOP, hash));
    const imported = { names: { [SHOP]: { ...NAMES[SHOP], ...names } }, statements: new Set(ran), outlines: new Map() };
    expect(due(planFor({ edits: new Map([[SHOP, { outline }]]), imported }))).toBe(expected);
  });
});

test("a test that failed runs, and so do the readers of a value that does not repeat", () => {
  const known = knowledge();
  Object.assign(known.tests.get(id("fills")) ?? {}, { state: "failed" });
  expect(due(planFor({}, known))).toBe("fills");
  Object.assign(known.state.get(`${SHOP}\0SEEN`) ?? {}, { isUnsteady: true });
  expect(due(planFor({}, known))).toBe("fills recalls");
});

test("a writer that only runs for a reader's sake brings no other reader", () => {
  const known = knowledge();
  Object.assign(known.state.get(`${SHOP}\0SEEN`) ?? {}, { isUnsteady: true });
  known.tests.set(id("help"), { uses: enters("memo"), state: "holds", count: 1, skipped: 0 });
  expect(due(planFor({ changes: [{ path: "/p/key.txt", kind: "changed" }] }, known))).toBe("fills recalls spawns");
});

test.for<[string, (tests: [string, string][]) => [string, string][], string]>([
  ["are the same", (tests) => tests, ""],
  ["have one with other parameters", (tests) => tests.with(0, [id("tax"), "other"]), "tax"],
  ["lack a writer", (tests) => tests.filter(([each]) => each !== id("fills")), Object.keys(USES).join(" ")],
  [
    "are in another order",
    ([first, second, ...rest]) => [second, first, ...rest].flatMap((each) => (each ? [each] : [])),
    "tax help",
  ],
])("the collected tests %s", ([, collect, expected]) => {
  const plan = planFor({});
  plan.collected(["/p/test_shop.py"], new Map(collect(Object.keys(USES).map((name) => [id(name), "s"]))));
  expect(due(plan)).toBe(expected);
});

test("the cases of one test may come in any order", () => {
  const known = knowledge();
  const cases = ["zone[a]", "zone[b]"].map(id);
  for (const each of cases) known.tests.set(each, { uses: [], state: "holds", count: 1, skipped: 0, shape: "s" });
  const plan = planFor({}, known);
  const order = [...Object.keys(USES).map(id), ...cases.toReversed()];
  plan.collected(["/p/test_shop.py"], new Map(order.map((each) => [each, "s"])));
  expect(order.filter((each) => !plan.holds(each))).toEqual([]);
});

describe("after a narrowed run", () => {
  const [SEEN, NEXT] = [`${SHOP}\0SEEN`, `${SHOP}\0NEXT`];
  const READERS = { [SEEN]: [id("recalls")], [NEXT]: [id("help")] };
  /** Each write is `TEST=VALUE`, to SEEN, or with a plus sign to NEXT. */
  function review(writes: string, suspect: string, run: Partial<WritingRun> = {}, earlier = knowledge().state) {
    const suspects = new Set([id(suspect)]);
    const now = writes.split(" ").flatMap((write): WritingRun["writes"] => {
      const [writer = "", value = ""] = write.split(/[=+]/);
      return write ? [[[id(writer)], write.includes("+") ? NEXT : SEEN, value]] : [];
    });
    const usual = { holds: new Map(), hidden: [], isKept: () => false, extent: "narrowed" as const };
    const readersSince = (name: string) => READERS[name] ?? [];
    const state = stateAfter(earlier, { ...usual, writes: now, readersSince, ...run }, suspects);
    return { state: state.get(SEEN), added: [...suspects].slice(1).map((each) => each.split("\0")[2]) };
  }

  test.for<[string, string, string, string[]]>([
    ["a suspect leaves the same value", "fills=1", "fills", []],
    ["a suspect leaves another", "fills=2", "fills", ["recalls"]],
    ["a suspect leaves one that cannot be seen", "fills=?1", "fills", ["recalls"]],
    ["a suspect writes for the first time", "fills=1 tax=2", "tax", ["recalls"]],
    ["a suspect writes no more", "", "fills", ["recalls"]],
    ["a reader passes the difference on", "recalls+5 fills=2", "fills", ["recalls", "help"]],
    ["the value differs, and no suspect wrote it", "fills=2", "tax", []],
    ["another test wrote it, which is no suspect", "fills=1 colour=2", "tax", []],
  ])("%s", ([, writes, suspect, added]) => {
    expect(review(writes, suspect).added).toEqual(added);
  });

  test("a value that differs by itself keeps its writers on record, and is not compared again", () => {
    expect(review("colour=2", "tax").state).toMatchObject({ writes: [{ writers: [id("fills")] }], isUnsteady: true });
    expect(review("fills=1", "tax").state).toMatchObject({ isUnsteady: false });
  });

  test.for<[string, string[]]>([
    ["tax=0 fills=1", []],
    ["tax=0 fills=2", ["recalls"]],
    ["help=0 fills=1", ["recalls"]],
  ])("where two writers shared one look, %s", ([writes, added]) => {
    const shared = { writes: [{ writers: [id("tax"), id("fills")], value: "1" }], isUnsteady: false };
    expect(review(writes, "fills", {}, new Map([[SEEN, shared]])).added).toEqual(added);
  });

  test("a new writer first brings the others, unless the run was cut short", () => {
    const isKept = (each: string) => each === id("fills");
    expect(review("tax=1", "tax", { isKept }).added).toEqual(["fills"]);
    expect(review("tax=1", "tax", { isKept, extent: "cut short" }).added).toEqual(["recalls"]);
  });
});
