import { expect, test } from "vitest";
import type { Manifest } from "../../src/project/node-package.ts";
import { purposeOf } from "../../src/project/scripts/known-commands.ts";
import { readCall } from "../../src/project/scripts/statements.ts";
import { keywordsPattern, tagsPattern } from "../../src/runners/filters.ts";
import { planScript } from "../../src/runners/javascript/scripts/plan.ts";
import { findInvocation, named } from "../../src/runners/javascript/scripts/test-script.ts";
import { folderWith } from "../support/in-process.ts";

const packageWith = (manifest: Manifest) => folderWith({ "package.json": JSON.stringify(manifest) });
const jestIn = (scripts: Record<string, string>) => findInvocation(packageWith({ scripts }), named(/^jest$/));

test.for([
  [{ test: "jest --ci 'a b' src/**/*.js" }, { args: ["--ci", "a b", "src/**/*.js"] }],
  [{ test: 'cross-env A=1 B="x y" npx jest' }, { env: { A: "1", B: "x y" }, wrapper: [] }],
  [{ test: "export A=1 && jest > log.txt 2>&1" }, { env: { A: "1" }, args: [] }],
  [
    { test: "node --experimental-vm-modules node_modules/jest/bin/jest.js -i" },
    { nodeFlags: ["--experimental-vm-modules"], args: ["-i"] },
  ],
  [
    { test: "npm run lint && A=1 npm run unit -- -i", lint: "eslint .", unit: "jest -c a.js" },
    { env: { A: "1" }, args: ["-c", "a.js", "-i"] },
  ],
  [{ "test:lib": "jest -i", "test:lib:dev": "jest --watch", "test:types": "tsc" }, { args: ["-i"] }],
  [{ "test:unit": "jest unit", "test:ci": "jest --ci" }, { args: ["--ci"] }],
  [{ test: "yarn jest", jest: "jest -i" }, { args: ["-i"] }],
  [{ test: "run-s test:*", "test:types": "tsc", "test:unit": "c8 --all jest" }, { wrapper: ["c8", "--all"] }],
  [{ test: "cd app && TZ=$\u007bASSAY_UNSET:-Asia/Tokyo} jest" }, { folder: "app", env: { TZ: "Asia/Tokyo" } }],
  [{ test: "(cd lib && make) && jest" }, { folder: "." }],
  [{ test: 'pnpm run "/^test:.*/"', "test:lint": "eslint .", "test:spec": "jest -i" }, { args: ["-i"] }],
  [{ test: "c8 --100 npm run unit", unit: "dotenv -- jest" }, { wrapper: ["c8", "--100", "dotenv", "--"] }],
  [
    { test: "node $npm_execpath run unit", unit: "jest" },
    { wrapper: [], nodeFlags: [] },
  ],
  [{ test: "$npm_execpath run unit", unit: "jest -i" }, { args: ["-i"] }],
  [{ test: 'F="-i --ci"; jest $F "$F" $ASSAY_UNSET' }, { args: ["-i", "--ci", "-i --ci"] }],
  [{ test: "eslint jest && jest -i" }, { wrapper: [], args: ["-i"] }],
] as const)("reads %j", ([scripts, expected]) => {
  expect(jestIn(scripts)).toMatchObject(expected);
});

test.for([
  "npm test --workspaces",
  "pnpm -r test",
  "yarn workspaces foreach run jest",
  "echo jest",
  "turbo run test",
  "lerna run jest",
  "rimraf .cache/jest",
])("finds no runner in %s", (script) => expect(jestIn({ test: script })).toBeUndefined());

const STAND_INS = { runner: "RUNNER", nothing: "true", step: (index: number) => `STEP${index}` };

function planOf(manifest: Manifest) {
  const { place } = findInvocation(packageWith(manifest), named(/^jest$/)) ?? {};
  if (!place) throw new Error("No runner");
  const plan = planScript(place, { standIns: STAND_INS, hasHooks: true, isWhole: true });
  return { ...plan, lines: plan.steps.map((step) => step.map(({ line }) => line)) };
}

test.for([
  [
    { pretest: "make", test: "pnpm exec jest" },
    { lines: [["make", "RUNNER pnpm exec jest"]], before: ["make"] },
  ],
  [{ test: "eslint . | snazzy && A=1 jest | tee log" }, { lines: [["true && RUNNER jest"]], before: [], after: [] }],
  [{ test: "(eslint . && make) && (gen && jest)" }, { lines: [["(true && make) && (gen && RUNNER jest)"]] }],
  [{ test: "if [ -d a ]; then make; fi && jest || exit 1" }, { before: ["[ -d a ]", "make"], after: [] }],
  [{ test: "gen 'a && b' \"c; d\" 2>&1 | cat && jest" }, { before: ["gen 'a && b' \"c; d\" 2>&1 | cat"] }],
  [
    { test: "A=1 npm run build -- -x > log && jest", prebuild: "clean", build: "make", postbuild: "copy" },
    { lines: [["A=1 STEP1 -x > log && RUNNER jest"], ["clean", "make", "copy"]] },
  ],
  [{ test: "cross-env A=1 npm run unit", unit: "jest" }, { lines: [["cross-env A=1 STEP1"], ["RUNNER jest"]] }],
  [
    { test: "dotenv -e a -- npm run all", all: "reset && jest" },
    { lines: [["dotenv -e a -- STEP1"], ["reset && RUNNER jest"]] },
  ],
  [{ test: "c8 --100 npm run -q unit", unit: "jest" }, { lines: [["STEP1"], ["RUNNER jest"]] }],
  [{ test: "npx run-s 'gen -- -x' && jest", gen: "make" }, { lines: [["STEP1 && RUNNER jest"], ["make -x"]] }],
  [{ test: "npm run gen --color=no && jest", gen: "make" }, { lines: [["STEP1 && RUNNER jest"], ["make"]] }],
  [{ test: "jest && run-p -r a b", a: "serve", b: "probe" }, { after: ["run-p -r a b"] }],
  [{ test: "jest && cd example && npm test && npm run test:gone" }, { after: ["npm test", "npm run test:gone"] }],
  [{ test: "npm run lint && jest", prelint: "make", lint: "custom", postlint: "more" }, { before: ["make"] }],
  [{ test: "prettier -w . && gen && prettier -w out && jest" }, { before: ["gen", "prettier -w out"] }],
  [{ test: "jest > log && check" }, { keepsOutput: true }],
  [{ test: "jest 2>&1 && check" }, { keepsOutput: false }],
  [{ test: "jest 2>/dev/null < answers && check" }, { keepsOutput: false }],
  [{ test: "npm run build -w core && jest", build: "make" }, { before: ["npm run build -w core"] }],
  [{ test: "cd $(top) && npm run build && jest", build: "make" }, { before: ["cd $(top)", "npm run build"] }],
  [
    { test: "jest", posttest: "npm run lint", prelint: "evalmd", lint: "custom" },
    { lines: [["RUNNER jest", "true"], []], after: [], leftOut: [] },
  ],
  [
    { test: "run-p -r serve unit", serve: "node server.js", preunit: "make", unit: "jest" },
    { before: ["make"], leftOut: ["node server.js"] },
  ],
  [
    { test: "jest && npm run e2e; clean", e2e: "make && playwright test" },
    { after: ["clean"], leftOut: ["playwright test"], hasLaterSuite: false },
  ],
  [{ test: "jest a && make && jest b" }, { lines: [["RUNNER jest a && make && true"]], hasLaterSuite: true }],
  [{ test: "cd lib && export A=1 && echo hello && jest" }, { before: [], isComputed: false }],
  [{ test: ". ./env.sh && jest" }, { isComputed: true }],
  [{ test: "A=$(date) jest" }, { isComputed: true, lines: [["A=$(date) RUNNER jest"]] }],
] as const)("plans %j", ([scripts, expected]) => {
  expect(planOf({ scripts })).toMatchObject(expected);
});

test("Yarn runs no pretest from version 2", () => {
  const before = (packageManager: string) =>
    planOf({ packageManager, scripts: { pretest: "make", test: "jest" } }).before.length;
  expect(["yarn@1.22.22", "yarn@4.9.1", "pnpm@10.0.0"].map(before)).toEqual([1, 0, 1]);
});

test.for([
  ["eslint . --max-warnings 0", "check"],
  ["npx prettier --check .", "check"],
  ["tsc --noEmit", "check"],
  ["tsc", "check"],
  ["node node_modules/typescript/bin/tsc -p .", "check"],
  ["tsc -p build.json", "unknown"],
  ["tsc -b", "unknown"],
  ["tsc --noEmit false", "unknown"],
  ["rimraf dist", "unknown"],
  ["node scripts/lab.js", "unknown"],
  ["standard-version", "unknown"],
  ["npm run build --workspaces", "unknown"],
  ["npm exec -- tsc -b test", "unknown"],
  ["yarn knex migrate:latest --env test", "unknown"],
  ["pnpm --filter test build", "unknown"],
  ["npm test --workspaces", "suite"],
  ["pnpm -r --filter core run test:unit", "suite"],
  ["yarn workspaces foreach -A run test", "suite"],
  ["yarn workspace core test", "suite"],
  ["npm run test:gone --workspaces", "other tests"],
  ["npm test --prefix ../elsewhere", "other tests"],
  ["pnpm -r lint", "check"],
  ["turbo run lint typecheck", "check"],
  ["turbo run lint build", "unknown"],
  ["c8 node --import tsx --test", "suite"],
  ["c8 ava", "other tests"],
  ["playwright test", "other tests"],
  ["c8 report", "nothing"],
  ["c8 report --check-coverage --lines 100", "unknown"],
] as const)("%s is: %s", ([script, purpose]) => {
  const folder = folderWith({
    "package.json": JSON.stringify({ scripts: { test: script } }),
    "core/package.json": '{ "scripts": { "test": "jest", "test:unit": "jest" } }',
    "base.json": '{ "compilerOptions": { "noEmit": true, }, } // as people write it',
    "tsconfig.json": '{ "extends": "./base" }',
    "build.json": '{ "extends": "./base.json", "compilerOptions": { "noEmit": false } }',
  });
  const statements = readCall(folder, "test").scripts.flatMap((each) => each.statements);
  expect(statements.map(purposeOf)).toEqual([purpose]);
});

test.for([
  ["price (net)", "Price (net) adds", true],
  ["a.c", "abc", false],
  ["cart > adds", "cart adds", true],
  ["cart adds", "cart > adds", true],
  ["cart and not tax", "cart tax", false],
  ["adds and not removes", "adds and not removes", true],
  ["tax or fee", "a fee", true],
] as const)("keywords %s on %s: %s", ([keywords, name, matches]) => {
  expect(new RegExp(keywordsPattern(keywords)).test(name)).toBe(matches);
});

test("markers are a boolean expression over whole tags", () => {
  const pattern = new RegExp(tagsPattern("(slow or db) and not @wip"));
  expect(["@slow", "@db @x", "@slower", "@slow @wip", ""].map((tags) => pattern.test(tags))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
  expect(() => tagsPattern("slow and")).toThrow("malformed");
});

test("with no test script and several others that start a runner, none is chosen", () => {
  expect(jestIn({ "test:unit": "jest a", "test:integration": "jest b" })).toBeUndefined();
});
