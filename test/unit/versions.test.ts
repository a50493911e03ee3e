import { expect, test } from "vitest";
import { isAtLeast } from "../../src/project/node-package.ts";
import { wantedNode } from "../../src/project/node-versions.ts";
import { newerThanTested } from "../../src/runners/versions.ts";
import { folderWith } from "../support/in-process.ts";
import type { Files } from "../support/index.ts";

test.for<[Files, string | undefined]>([
  [{ ".nvmrc": "\uFEFF# ours\r\nv22.1.0 \r\n" }, "22.1.0"],
  [{ ".nvmrc": "lts/Iron" }, ">=20.0.0 <21.0.0-0"],
  [{ ".nvmrc": "lts/*" }, undefined],
  [{ ".nvmrc": "node", "app/package.json": '{ "engines": { "node": ">=18" } }' }, ">=18.0.0"],
  [{ ".node-version": "22.1.0", "app/package.json": '{ "engines": { "node": ">=18" } }' }, "22.1.0"],
  [{ ".nvmrc": "20.1.0", "app/.tool-versions": "python 3.12\nnodejs 22.1.0 # ours" }, "22.1.0"],
  [{ "package.json": '{ "volta": { "node": "22.1.0" }, "engines": { "node": "*" } }' }, "22.1.0"],
])("%j asks for %s", ([files, range]) => {
  expect(wantedNode(folderWith(files).at("app"))?.range).toBe(range);
});

test("a version is newer than the newest tested only beyond the digits given", () => {
  expect(["9.1.7", "8.9.0", "9.2.0", "10.0.0rc1"].map((each) => Boolean(newerThanTested(each, "9.1")))).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test.for([
  ["4.1.0-beta.2", "4.1", true],
  ["4.0.18", "4.1", false],
  ["10.0.0", "9", true],
  ["22.9.0", "22.18", false],
  ["workspace", "2", false],
] as const)("%s is at least %s: %s", ([version, least, expected]) => expect(isAtLeast(version, least)).toBe(expected));
