// inspect on each JavaScript runner, in plain files and through source maps.
import { describe, expect, test } from "vitest";
import { type Files, Project, source } from "../support/index.ts";
import { inspected, treeOf, valuesOf } from "../support/inspection.ts";
import { LAYOUTS, projectFor, RUNNER_NAMES, type RunnerName } from "../support/javascript-projects.ts";

const SHOP = source`
  function net(lines) {
    let total = 0;
    for (const [count, price] of lines) {
      total += cost(
        count,
        price,
      );
    }
    return total;
  }
  function cost(count, price) {
    return count * price;
  }
  function check(n) {
    if (n < 0) throw new RangeError("negative: " + n);
  }
  function safe(n) {
    try { check(n); } catch { return 0; }
  }
  function* evens(n) {
    for (let i = 0; i < n; i += 2) yield i;
  }
  async function load(n) {
    await new Promise((done) => setTimeout(done, 10 * n));
    return cost(n, 100);
  }
  const loadAll = () => Promise.all([load(1), load(2)]);
  function hot(n) {
    let total = 0;
    for (let i = 0; i < n; i++) {
      total += i;
    }
    return total;
  }
  const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
  module.exports = { net, cost, safe, evens, loadAll, hot, fib };
`;
const TESTS = source`
  const shop = require("../shop.cjs");
  it("all", async () => {
    shop.safe(-1);
    [...shop.evens(5)];
    await shop.loadAll();
    if (shop.net([[2, 350], [3, 117]]) !== 1) throw new Error("wrong");
  });
  it("hot", () => { shop.hot(1_000_000); });
  it("deep", () => { [...shop.evens(1)]; shop.fib(16); shop.cost(1, 2); });
`;
const TOUCHY = source`
  exports.touched = [];
  exports.use = function use(lazy, numbers, proxy, huge, loop) {
    return lazy ? numbers.next().value : lazy.rows + proxy.size;
  };
`;
const USES = source`
  const { use, touched } = require("../touchy.cjs");
  it("use", () => {
    const touch = (name) => () => { touched.push(name); throw new Error(name); };
    const lazy = { kept: 7, get rows() { return touch("getter")(); } };
    for (const key of ["toString", "toJSON", Symbol.iterator, Symbol.for("nodejs.util.inspect.custom")])
      Object.defineProperty(lazy, key, { value: touch(String(key)) });
    const traps = { get: touch("get"), ownKeys: touch("keys"), getPrototypeOf: touch("prototype") };
    const proxy = new Proxy(new Proxy({ size: 1 }, traps), traps);
    const loop = [Object.create(proxy), process.env];
    loop.push(loop);
    const first = use(lazy, [1, 2].values(), proxy, "x".repeat(1e7), loop);
    if (first !== 1 || touched.length > 0) throw new Error("touched " + touched);
  });
`;

describe.for(RUNNER_NAMES)("%s", (runner) => {
  const id = (name: string) => `${LAYOUTS[runner].file}::${name}`;
  const shop = () => projectFor(runner, TESTS, { "shop.cjs": SHOP });

  test("each run of a statement is one hit, after an await too", async () => {
    const { status, stops } = await inspected(
      shop(),
      id("all"),
      ["shop.cjs:4", "shop.cjs:11", "shop.cjs:31"],
      ["count * 2"],
    );
    expect(status).toBe("failed");
    expect(stops.map(({ hits }) => hits)).toEqual([2, 4, 0]);
    expect(valuesOf(stops[0], "total")).toEqual(["0", "700"]);
    expect(valuesOf(stops[1], "count * 2")).toEqual(["2", "4", "4", "6"]);
  });

  test("the tree has each call under the one that led to it", async () => {
    expect(treeOf(await inspected(shop(), id("all")))).toEqual([
      "line 4: safe(n=-1) → 0",
      " check(n=-1) raised RangeError: negative: -1",
      "line 5: evens(n=5) → <generator>",
      "line 6: loadAll() → [100, 200]",
      " load(n=1) → 100",
      "  cost(count=1, price=100) → 100",
      " load(n=2) → 200",
      "  cost(count=2, price=100) → 200",
      "line 7: net(lines=[[2, 350], [3, 117]]) → 1051",
      " cost(count=2, price=350) → 700",
      " cost(count=3, price=117) → 351",
    ]);
  });

  test("a call with too many under it does not hide the next", async () => {
    const outermost = treeOf(await inspected(shop(), id("deep"))).filter((line) => !line.startsWith(" "));
    expect(outermost.slice(1)).toEqual(["line 10: fib(n=16) → 987", "line 10: cost(count=1, price=2) → 2"]);
  });

  test("a million hits are counted", async () => {
    const { status, stops } = await inspected(shop(), id("hot"), ["shop.cjs:31"]);
    expect([status, stops[0]?.hits, valuesOf(stops[0], "i")?.[0]]).toEqual(["passed", 1_000_000, "0"]);
    expect(stops[0]?.note).toContain("only counted");
  });

  test("looking changes nothing", async () => {
    const project = projectFor(runner, USES, { "touchy.cjs": TOUCHY });
    const { status, stops } = await inspected(project, id("use"), ["touchy.cjs:3"], ["nowhere", "1 +", "lazy.kept"]);
    expect(status).toBe("passed");
    expect(stops[0]?.values?.[0]).toMatchObject({
      variables: {
        lazy: "{kept: 7, rows: <getter>}",
        loop: "[{}, <environment>, <cycle>]",
        proxy: "Proxy Proxy {size: 1}",
        huge: expect.stringMatching(/10000000 long/),
      },
      expressions: {
        nowhere: "ReferenceError: nowhere is not defined",
        "1 +": expect.stringMatching(/^SyntaxError/),
        "lazy.kept": "7",
      },
    });
    const tree = await inspected(project, id("use"));
    expect(tree.status).toBe("passed");
    expect(tree.calls.join("\n")).toMatch(/use\(lazy=\{kept: 7, rows: <getter>\}.*→ 1/);
  });

  test("a worker thread is followed", async () => {
    const tests = source`
      const { Worker } = require("node:worker_threads");
      it("far", () => new Promise((done) => new Worker(require.resolve("../far.cjs")).on("exit", () => done())));
    `;
    const project = projectFor(runner, tests, { "shop.cjs": SHOP, "far.cjs": 'require("./shop.cjs").cost(6, 7);\n' });
    expect(valuesOf((await inspected(project, id("far"), ["shop.cjs:12"])).stops[0], "price")).toEqual(["7"]);
    expect(treeOf(await inspected(project, id("far")))).toEqual(["cost(count=6, price=7) → 42"]);
  });
});

const TYPED: Files = {
  "src/tax.ts":
    "export const RATE = 5;\nexport const tax = (amount: number): number => amount / RATE;\nexport default { zero: 0 };\n",
  "src/fees.ts": "export const POST = 3;\n",
  "src/till.ts": source`
    import * as fees from "./fees";
    import limits, { RATE as rate, tax } from "./tax";
    interface Line {
      count: number;
    }
    const total = 999;
    export class Till {
      #uses = 4;
      net(lines: Line[]): number {
        let total = this.#uses;
        for (const { count } of lines) {
          total += tax(count) * rate + fees.POST + limits.zero;
        }
        return total;
      }
    }
    export const outer = () => total;
  `,
};
const tsJest = (target: string) => ({
  transform: { "\\.ts$": ["ts-jest", { diagnostics: false, tsconfig: { target, esModuleInterop: true } }] },
});
const COMPILERS: [string, RunnerName, string, object?][] = [
  ["Vitest", "vitest", "vitest run"],
  ["Vitest in threads", "vitest", "vitest run --pool=threads"],
  ["Vitest in a vm", "vitest", "vitest run --pool=vmThreads"],
  ["Vitest with coverage", "vitest", "vitest run --coverage"],
  ["ts-jest", "jest", "jest", { jest: tsJest("es2022") }],
  ["ts-jest for an old target, with coverage", "jest", "jest --coverage", { jest: tsJest("es2015") }],
  ["Mocha with tsx", "mocha", "mocha --require tsx test/*.ts"],
  ["Mocha under c8", "mocha", "c8 mocha --require tsx test/*.ts"],
  ["node:test with tsx", "node:test", "tsx --test test/*.ts"],
];

test.for(COMPILERS)("%s: places and names are the source's", async ([, runner, command, manifest]) => {
  const header = /^(vitest|node:test)$/.test(runner) ? `import { it } from "${runner}";` : "";
  const tests = `${header}\nimport { Till } from "../src/till";\nit("net", () => { new Till().net([{ count: 10 }, { count: 20 }]); });\n`;
  const packageJson = JSON.stringify({ scripts: { test: command }, ...manifest });
  const project = new Project({ ...TYPED, "package.json": packageJson, "test/till.test.ts": tests }, ["node"]);
  const expression = "[tax(count), rate, fees.POST, limits.zero, total]";
  const result = await inspected(project, "test/till.test.ts", ["src/till.ts:12"], [expression]);
  expect(result, result.message).toMatchObject({ status: "passed", stops: [{ hits: 2 }] });
  expect(valuesOf(result.stops[0], expression)).toEqual(["[2, 5, 3, 0, 4]", "[4, 5, 3, 0, 17]"]);
  expect(result.stops[0]?.values?.[1]?.variables).toMatchObject({ total: "17", count: "20", rate: "5" });
  expect((await inspected(project, "test/till.test.ts")).calls).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^line 3: Till\.net\(.*lines=\[\{count: 10\}, \{count: 20\}\]\) → 40 \[src\/till\.ts:9\]$/),
      " tax(amount=20) → 4 [src/tax.ts:2]",
    ]),
  );
  expect(project.has("coverage")).toBe(false);
});

test("a throw in a first statement is one call, and a result that V8 hides is said to be unseen", async () => {
  const code =
    "exports.first = (box) => {\n  const size = box.size;\n};\nexports.last = () => { try { return 1; } finally { Math.abs(1); } };";
  const tests = 'const { first, last } = require("../a.cjs"); it("a", () => { last(); first(null); });';
  expect(treeOf(await inspected(projectFor("mocha", tests, { "a.cjs": code }), "test"))).toEqual([
    "line 2: last() → (result not seen)",
    "line 2: first(box=null) raised TypeError: Cannot read properties of null (reading 'size')",
  ]);
});

test("a count that V8 gets wrong is not given as the total", async () => {
  const code =
    "const odd = (n) => { if (n % 2) throw n; };\nfor (let n = 0; n < 100_000; n++) try { odd(n);\n  exports.last = n;\n} catch {}";
  const project = projectFor("mocha", 'it("a", () => { require("../a.cjs"); });', { "a.cjs": code });
  const [stop] = (await inspected(project, "test", ["a.cjs:3"])).stops;
  expect(stop?.hits).toBeLessThan(50_000);
  expect(stop?.note).toContain("There may be more hits");
});

test("a constructor is read only after super(), and a wrapped function has its variable's name", async () => {
  const code = source`
    class Base {}
    const keep = (fn) => fn;
    exports.Box = class Box extends Base {
      constructor(size) {
        super();
        const read = keep(() => this.size ?? size);
        this.size = read() > 0
          ? "some"
          : "none";
      }
    };
  `;
  const project = projectFor("mocha", 'it("a", () => { new (require("../a.cjs").Box)(2); });', { "a.cjs": code });
  const tree = await inspected(project, "test");
  expect([tree.status, ...treeOf(tree)]).toEqual([
    "passed",
    'line 2: new Box(size=2) → Box {size: "some"}',
    " keep(fn=<function>) → <function>",
    " read() → 2",
  ]);
  const { status, stops } = await inspected(project, "test", ["a.cjs:4", "a.cjs:9"]);
  expect([status, valuesOf(stops[0], "size")]).toEqual(["passed", ["2"]]);
  expect(stops[1]?.note).toContain("Line 9 may not have run");
  expect((await inspected(project, "test", ["a.cjs:5"])).message).toContain("before super()");
});

test("Jest's workers are followed, each in its own test", async () => {
  const uses = (n: number) => `it("cost", () => { require("../shop.cjs").cost(${n}, 1); });\n`;
  const files = { "shop.cjs": SHOP, "test/b.test.js": uses(2) };
  const project = projectFor("jest", uses(1), files, { jest: { maxWorkers: 2, workerIdleMemoryLimit: "1GB" } });
  const { stops } = await inspected(project, "test", ["shop.cjs:12"]);
  expect(stops[0]?.values?.map(({ test, variables }) => `${test} ${variables?.count}`).sort()).toEqual([
    "test/a.test.js::cost 1",
    "test/b.test.js::cost 2",
  ]);
});
