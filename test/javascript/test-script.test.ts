import { expect, test } from "vitest";
import { keywordsPattern, tagsPattern } from "../../src/runners/javascript/filters.ts";
import { findInvocation, named } from "../../src/runners/javascript/test-script.ts";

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
    { wrapper: ["c8", "--all"], others: ["tsc"] },
  ],
  [{ pretest: "tsc -b", test: "pnpm exec jest" }, { others: ["tsc -b"] }],
  [{ test: "cd app && TZ=$\u007bASSAY_UNSET:-Asia/Tokyo} jest" }, { folder: "app", env: { TZ: "Asia/Tokyo" } }],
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
