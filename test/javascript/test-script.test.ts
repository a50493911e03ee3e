import { expect, test } from "vitest";
import { keywordsPattern, tagsPattern } from "../../src/runners/javascript/filters.ts";
import { purposeOf } from "../../src/runners/javascript/known-commands.ts";
import { statementsIn } from "../../src/runners/javascript/script-statements.ts";
import { findInvocation, named } from "../../src/runners/javascript/test-script.ts";
import { Project } from "../support/index.ts";

const jestIn = (scripts: Record<string, string>) => findInvocation({ scripts }, named(/^jest$/));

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
  [{ test: "yarn jest", jest: "jest -i" }, { args: ["-i"] }],
  [
    { test: "run-s test:*", "test:types": "tsc", "test:unit": "c8 --all jest" },
    { wrapper: ["c8", "--all"], before: [{ text: "tsc" }] },
  ],
  [{ pretest: "tsc -b", test: "pnpm exec jest" }, { before: [{ script: "pretest", text: "tsc -b" }] }],
  [{ test: "cd app && TZ=$\u007bASSAY_UNSET:-Asia/Tokyo} jest" }, { folder: "app", env: { TZ: "Asia/Tokyo" } }],
  [{ test: "(cd lib && make) && jest" }, { folder: ".", before: [{ text: "(cd lib && make)" }] }],
  [
    { test: 'pnpm run "/^test:.*/"', "test:lint": "eslint .", "test:spec": "jest -i" },
    { args: ["-i"], before: [] },
  ],
  [
    { test: "run-p serve unit", serve: "node server.js", preunit: "make", unit: "jest" },
    { before: [{ text: "make" }] },
  ],
  [{ test: "node server.js & jest" }, { before: [], others: [{ text: "node server.js" }] }],
  [{ test: "make; make docs && jest" }, { before: [{ mayFail: true }, { mayFail: false }] }],
  [{ test: "cd lib && export A=1 && make && jest" }, { before: [{ text: "make", context: ["cd lib", "export A=1"] }] }],
  [{ test: "if [ -d a ]; then make; fi && jest" }, { before: [{ text: "if [ -d a ]; then make; fi" }] }],
  [{ test: "gen 'a && b' \"c; d\" 2>&1 | cat && jest" }, { before: [{ text: "gen 'a && b' \"c; d\" 2>&1 | cat" }] }],
  [
    { test: "npm run build -- -x && jest", prebuild: "clean", build: "make", postbuild: "copy" },
    { before: [{ text: "clean" }, { text: "make -x" }, { text: "copy" }] },
  ],
  [{ test: "npm run build -w core && jest", build: "make" }, { before: [{ text: "npm run build -w core" }] }],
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

test("Yarn runs no pretest from version 2", () => {
  const before = (packageManager: string) =>
    findInvocation({ packageManager, scripts: { pretest: "make", test: "jest" } }, named(/^jest$/))?.before.length;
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
  ["npm test --workspaces", "suite"],
  ["c8 node --import tsx --test", "suite"],
  ["c8 ava", "other tests"],
  ["playwright test", "other tests"],
  ["c8 report", "nothing"],
] as const)("%s is: %s", ([script, purpose]) => {
  const project = new Project(
    {
      "base.json": '{ "compilerOptions": { "noEmit": true, }, } // as people write it',
      "tsconfig.json": '{ "extends": "./base" }',
      "build.json": '{ "extends": "./base.json", "compilerOptions": { "noEmit": false } }',
    },
    [],
  );
  expect(statementsIn({ scripts: { test: script } }, "test").map((each) => purposeOf(each, project.root))).toEqual([
    purpose,
  ]);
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
