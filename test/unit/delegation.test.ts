import { relative } from "node:path";
import { expect, test } from "vitest";
import { calledScripts } from "../../src/runners/javascript/scripts/packages.ts";
import { folderWith } from "../support/in-process.ts";

const manifest = (scripts: string | Record<string, string>, more = {}) =>
  JSON.stringify({ scripts: typeof scripts === "string" ? { test: scripts } : scripts, ...more });

test.for([
  ["npm test --workspaces --if-present", ["a test", "b test"]],
  ["npm run test:unit -ws --silent -- --ci", ["a test:unit --ci"]],
  ["npm test -w packages/b", ["b test"]],
  ["npm --prefix packages/a test", ["a test"]],
  ["cd packages/b && yarn test -i", ["b test -i"]],
  ["TZ=UTC pnpm -r --parallel run test --coverage", ["TZ=UTC a test --coverage", "TZ=UTC b test --coverage"]],
  ["pnpm test --filter a --parallel", ["a test"]],
  ["pnpm --filter './packages/*' --filter '!@shop/a' test", ["b test"]],
  ["pnpm --filter a... test", ["a test", "b test"]],
  ["yarn workspace @shop/b test", ["b test"]],
  ["yarn workspaces foreach -A --exclude @shop/b run test", ["a test"]],
  ["turbo run build test --filter=@shop/b", ["b test"]],
  ["lerna run test --scope '@shop/{a,c}' -- --ci", ["a test --ci"]],
  ["nx run-many --targets=lint,test:unit", ["a test:unit"]],
  ["nx run-many -t test,test:unit --projects=a", ["a test", "a test:unit"]],
  ["lerna run test --scope @shop/b -- -- --ci", ["b test --ci"]],
  ["pnpm -r --workspace-concurrency 1 --reporter append-only test", ["a test", "b test"]],
  ["pnpm --filter a --filter '{packages/b}' test", ["a test", "b test"]],
  ["turbo run build --filter=test", []],
  ["npm run build --workspaces", []],
  ["npm --prefix .. test", []],
] as const)("%s calls %j", ([script, expected]) => {
  const top = folderWith({
    "package.json": manifest(script, { workspaces: ["packages/*"] }),
    "packages/a/package.json": manifest({ test: "jest", "test:unit": "jest", build: "tsc" }, { name: "@shop/a" }),
    "packages/b/package.json": manifest("jest", { name: "@shop/b" }),
    "packages/c/package.json": manifest({}, { name: "@shop/c" }),
  });
  const called = calledScripts(top, []).map(({ folder, name, args = [], env = {} }) =>
    [
      ...Object.entries(env).map((each) => each.join("=")),
      relative(top.at("packages").path, folder),
      name,
      ...args,
    ].join(" "),
  );
  expect(called).toEqual(expected);
});
