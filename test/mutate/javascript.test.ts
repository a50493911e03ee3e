// mutate under each JavaScript runner.
import { expect, inject, test } from "vitest";
import { Project, source } from "../support/index.ts";
import { projectFor, RUNNER_NAMES, testFile } from "../support/javascript-projects.ts";
import { changed, journal, mutate } from "../support/mutation.ts";
import { committed } from "../support/repository.ts";
import { isAtLeast } from "../support/toolchains.ts";

const FEE = "exports.fee = (age) => {\n  if (age < 18) return 0;\n  return 5;\n};\n";
const IMPORTS = 'const { fee } = require("../shop.js"); const assert = require("node:assert");\n';
const WEAK = `${IMPORTS}it("has a fee", () => assert.deepEqual([fee(5), fee(40)], [0, 5]));\n`;
const EDGE = 'it("is due at 18", () => assert.equal(fee(18), 5));\n';
const BOUNDARY = ["2 < → <="];

test.each(RUNNER_NAMES)("%s: a survivor and an unrun line, then the tests that they lacked", async (runner) => {
  const project = changed(
    { "shop.js": `${FEE}exports.tip = () => {\n  return 2;\n};\n` },
    {},
    projectFor(runner, WEAK),
  );
  expect(await mutate(project)).toMatchObject({ survived: BOUNDARY, uncovered: [{ file: "shop.js", lines: "6" }] });
  const tip = 'it("tips", () => assert.equal(require("../shop.js").tip(), 2));\nit("idles", () => {});\n';
  project.write(testFile(runner, WEAK + EDGE + tip));
  expect(await mutate(project)).toMatchObject({ status: "passed", noticed: 6 });
  project.write(testFile(runner, WEAK + EDGE.replace(", 5)", ", fee(18))") + tip));
  expect((await mutate(project)).survived).toEqual(BOUNDARY);
});

test.each(RUNNER_NAMES)("%s: a mutant that hangs, and one in a child process", async (runner) => {
  const code = "exports.count = (n) => {\n  while (n) n--;\n  return n;\n};\nexports.one = () => 1;\n";
  const tests = source`
    const assert = require("node:assert");
    it("counts", () => assert.strictEqual(require("../shop.js").count(3), 0));
    it("is one", () => {
      const printed = require("node:child_process").execFileSync(process.execPath, ["-p", "require('./shop.js').one()"]);
      assert.equal(parseInt(printed), 1);
    });
  `;
  const { status, fates } = await mutate(changed({ "shop.js": code }, {}, projectFor(runner, tests)));
  expect([status, ...fates.filter((each: string) => /^[25]/.test(each))]).toEqual([
    "passed",
    "2 condition → false: noticed",
    "2 -- → ++: hung",
    "5 1 → 2: noticed",
  ]);
});

test.each(["vitest", "jest"] as const)("%s: a snapshot that has yet to be written notices nothing", async (runner) => {
  const tests = `${runner === "vitest" ? 'import { expect } from "vitest";' : ""}${WEAK}it("snaps", () => expect(fee(18)).toMatchSnapshot());\n`;
  const project = changed({ "shop.js": FEE }, {}, projectFor(runner, tests));
  project.env.CI = "";
  expect((await mutate(project)).survived).toEqual(BOUNDARY);
});

test.each(["vitest", "jest"] as const)(
  "%s starts once for the probes, and once for all the mutants",
  async (runner) => {
    const notes = 'require("node:fs").appendFileSync(process.env.JOURNAL, process.pid + "\\n"); module.exports = {};\n';
    const project = changed(
      { "shop.js": FEE },
      {},
      projectFor(runner, WEAK + EDGE, { [`${runner}.config.cjs`]: notes }),
    );
    const read = journal(project);
    expect(await mutate(project)).toMatchObject({ status: "passed", noticed: 5 });
    const staysUp = runner === "jest" || isAtLeast(inject("versions").vitest, "3");
    const starts = new Set(read()).size;
    if (staysUp) expect(starts).toBe(2);
    else expect(starts).toBeGreaterThan(5);
  },
);

test("Mocha: a test that needs another file has noticed nothing", async () => {
  const tests = `${IMPORTS}it("pays", () => { fee(globalThis.ages[0]); assert.equal(fee(5), 0); });\n`;
  const ages = 'globalThis.ages = [18];\nit("has ages", () => {});\n';
  const project = changed({ "shop.js": FEE }, { "test/0.test.js": ages }, projectFor("mocha", tests));
  expect((await mutate(project)).survived).toEqual(["2 condition → true", "3 5 → 6"]);
});

test("ts-jest: types keep no mutant from being tried, and the change's own type error stops it", async () => {
  const code = source`
    export function size(text: string | undefined): number {
      if (text === undefined) return 0;
      return text.length;
    }
  `;
  const files = {
    "package.json": JSON.stringify({ scripts: { test: "jest" }, jest: { preset: "ts-jest" } }),
    "tsconfig.json": JSON.stringify({ compilerOptions: { strict: true, types: [], lib: ["es5"] } }),
    "size.test.ts": source`
      import { size } from "./size";
      declare const it: any, expect: any;
      it("has a size", () => expect([size(undefined), size("ab")]).toEqual([0, 2]));
    `,
  };
  const project = changed({ "size.ts": code }, {}, new Project(files, ["node"]));
  expect(await mutate(project)).toMatchObject({ status: "passed", tried: 4 });
  project.write({ "size.ts": code.replace("return text", "const unused: string = 1;\n  return text") });
  expect(await mutate(project)).toMatchObject({
    status: "error",
    failures: [{ message: expect.stringContaining("TS2322") }],
  });

  // Only a compiler that reads every file can emit this.
  project.write({
    "none.d.ts": "declare const enum Size { None = 0 }\n",
    "size.ts": `/// <reference path="none.d.ts" />\n${code.replace("return 0", "return Size.None")}`,
  });
  expect(await mutate(project, "--timeout", "100")).toMatchObject({ status: "passed", tried: 4 });
});

test("a mutant that the build refuses is not counted", async () => {
  const build = "node -e \"process.exit(Number(fs.readFileSync('shop.js', 'utf8').includes('return 6')))\"";
  const project = projectFor("mocha", WEAK + EDGE, {}, { scripts: { pretest: build, test: "mocha" } });
  const result = await mutate(changed({ "shop.js": FEE }, {}, project));
  expect(result).toMatchObject({ tried: 4, noticed: 4, message: "Not counted: 1 mutant that did not compile." });
});

test("a build in the test script is mutated through, and a build that nothing renews is an error", async () => {
  const tests = WEAK.replace("../shop.js", "../dist/shop.js");
  const build = "node -e \"fs.cpSync('src', 'dist', { recursive: true })\"";
  const project = projectFor("mocha", tests, { "src/shop.js": "" }, { scripts: { pretest: build, test: "mocha" } });
  committed(project, "dist").write({ "src/shop.js": FEE, "dist/shop.js": FEE });
  expect((await mutate(project)).survived).toEqual(BOUNDARY);
  project.write({ "package.json": JSON.stringify({ scripts: { test: "mocha" } }) });
  expect(await mutate(project)).toMatchObject({ status: "error", message: expect.stringContaining("dist/shop.js") });
});

test("Vitest: TSX in a DOM-less ES module, with a byte order mark, and an excuse", async () => {
  const code = source`
    \uFEFF/** @jsx h */
    const h = (tag: string, _props: unknown, ...children: unknown[]) => [tag, ...children]; // pragma: no mutate
    export const Badge = ({ count = 0 }: { count?: number }) => <b>{count > 9 ? "many" : count}</b>;
  `.replace("\\uFEFF", "\uFEFF");
  const tests = source`
    import { expect, it } from "vitest";
    import { Badge } from "./badge.tsx";
    it.each([[undefined, 0], [20, "many"]])("shows %s", (count, text) => expect(Badge({ count })).toEqual(["b", text]));
  `;
  const files = {
    "package.json": JSON.stringify({ type: "module", scripts: { test: "vitest run" } }),
    "tsconfig.json": JSON.stringify({ compilerOptions: { jsx: "react" } }),
    "badge.test.ts": tests,
  };
  const result = await mutate(changed({ "badge.tsx": code }, {}, new Project(files, ["node"])));
  expect(result).toMatchObject({ survived: [expect.stringMatching(/^3 > → >=, after .*count$/)], excused: 1 });
});
