// Edits that reach a JavaScript test through mocks, CommonJS and modules that Assay cannot outline.

import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { connect, type Files, Project } from "../support/index.ts";

/** `other.test.js` is the smallest file that loads `m`, so it is the one that runs merely to show that `m` loads. */
type Case = [about: string, runner: "jest" | "vitest", files: Files, claim: string, edit: [string, string, string]];

test.for<Case>([
  [
    "a constant in a manual mock",
    "jest",
    {
      "m.js": "exports.N = 5;",
      "__mocks__/m.js": "exports.N = 1;",
      "other.test.js": 'jest.mock("./m"); require("./m"); it("a", () => {});',
      "real.test.js": 'require("./m"); it("a", () => {});',
      "a.test.js": 'jest.mock("./m"); const { N } = require("./m");',
    },
    "N === 1",
    ["__mocks__/m.js", "1", "2"],
  ],
  [
    "a constant that looks into a mocked value",
    "jest",
    {
      "get.js": "exports.get = () => ({ cache: {} });",
      "m.js": 'const { get } = require("./get"); const config = get(); exports.a = 1;',
      "a.test.js": 'jest.mock("./get"); const { a } = require("./m");',
    },
    "a === 1",
    ["m.js", "exports.a", "const CACHE = config.cache; exports.a"],
  ],
  [
    "a key that hasOwnProperty looks for",
    "jest",
    { "m.js": "exports.de = 1;", "a.test.js": 'const m = require("./m");' },
    'm.hasOwnProperty("d" + "e")',
    ["m.js", "de", "fr"],
  ],
  [
    "an export that a method finds through this",
    "jest",
    {
      "m.js": 'exports.E_A = 1; exports.of = function (code) { return this["E_" + code]; };',
      "a.test.js": 'const m = require("./m");',
    },
    'm.of("A") === 1',
    ["m.js", "1", "2"],
  ],
  [
    "an optional module with a dot in its name",
    "jest",
    {
      "m.js": 'let n = 1; try { n = require("./m.local"); } catch {} module.exports = n;',
      "a.test.js": 'const n = require("./m");',
    },
    "n === 1",
    ["m.local.js", "", "module.exports = 2;"],
  ],
  [
    "a field that is no longer abstract",
    "vitest",
    {
      "tsconfig.json": '{ "compilerOptions": { "target": "es2022" } }',
      "m.js": 'export * from "./base.ts";',
      "base.ts": "export abstract class Base { abstract n: number; }",
      "a.test.js": 'import { Base } from "./m.js"; class One extends Base { get n() { return 1; } }',
    },
    "new One().n === 1",
    ["base.ts", "abstract n", "n?"],
  ],
  [
    "a constant in a module of another language",
    "vitest",
    {
      "vitest.config.js":
        'export default { plugins: [{ name: "view", transform: (code, id) => id.endsWith(".view") ? code.replace("<>", "") : null }] };',
      "m.js": "export const N = 1;",
      "a.view": '<>import { N } from "./m.js"; export const n = () => N;',
      "a.test.js": 'import "./m.js"; import { n } from "./a.view";',
    },
    "n() === 1",
    ["m.js", "1", "2"],
  ],
  [
    "a CommonJS default that a barrel passes on",
    "vitest",
    {
      "m.js": 'export { default as table } from "./table.cjs";',
      "table.cjs": "module.exports = { de: 1 };",
      "a.test.js": 'import { table } from "./m.js";',
    },
    'table["d" + "e"] === 1',
    ["table.cjs", "1", "2"],
  ],
  [
    "an export that a mock's factory goes through",
    "vitest",
    {
      "m.js": "export const a = 1;",
      "a.test.js":
        'import { count } from "./m.js"; vi.mock("./m.js", async (real) => ({ count: Object.keys(await real()).length }));',
    },
    "count === 1",
    ["m.js", "export", "export const b = 2; export"],
  ],
])("%s", async ([, runner, files, claim, [file, from, to]]) => {
  const isJest = runner === "jest";
  const manifest = isJest ? { scripts: { test: "jest" } } : { type: "module", scripts: { test: "vitest --globals" } };
  const project = new Project(
    {
      "package.json": JSON.stringify(manifest),
      "other.test.js": `${isJest ? 'require("./m")' : 'import "./m.js"'}; it("a", () => {});`,
      ...files,
      "a.test.js": `${files["a.test.js"]}\nit("a", () => expect(${claim}).toBe(true)); it("b", () => {});`,
    },
    ["node"],
  );
  const server = await connect(project);
  const first = await server.call("execute_tests");
  expect(first.data.status, first.text).toBe("passed");
  project.write({ [file]: String(files[file] ?? "").replace(from, to) });
  const reply = await server.call("execute_tests", { changed_only: true });
  expect(reply.data.status, reply.text).toBe("failed");
});

test("a module that only jest.mock still names is removed", async () => {
  const project = new Project(
    {
      "package.json": '{ "scripts": { "test": "jest" } }',
      "log.js": "",
      "a.test.js": 'jest.mock("./log", () => ({})); it("a", () => {});',
    },
    ["node"],
  );
  const server = await connect(project);
  expect((await server.call("execute_tests")).data.status).toBe("passed");
  rmSync(project.path("log.js"));
  expect((await server.call("execute_tests", { changed_only: true })).data.status).toBe("failed");
});
