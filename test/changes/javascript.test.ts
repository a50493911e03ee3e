import { readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect, expectMentions, type Files, Project } from "../support/index.ts";

async function start(script: string, files: Files) {
  const project = new Project({ "package.json": JSON.stringify({ scripts: { test: script } }), ...files }, ["node"]);
  const server = await connect(project);
  const changed = (edits: Files = {}, args = {}) => {
    project.write(edits);
    return server.call("execute_tests", { changed_only: true, ...args });
  };
  return { project, server, changed };
}

const passes = (body: string) => `it("works", async () => { ${body} });\n`;
const FS = 'process.getBuiltinModule("fs")';

describe.each([
  {
    runner: "vitest",
    script: "vitest --globals",
    exporting: (value: number) => `export const value = ${value};`,
    load: (name: string) => `(await import(/* @vite-ignore */ "./src/" + "${name}.js"))`,
    configFile: "vitest.config.mjs",
    config: 'export default { test: { setupFiles: "./setup.js", globalSetup: "./all.js" } };',
    globalSetup: 'import "./src/both.js"; export default () => {};',
  },
  {
    runner: "jest",
    script: "jest --maxWorkers=2",
    exporting: (value: number) => `exports.value = ${value};`,
    load: (name: string) => `require("./src/" + "${name}.js")`,
    configFile: "jest.config.js",
    config: 'module.exports = { setupFiles: ["./setup.js"], globalSetup: "./all.js" };',
    globalSetup: 'require("./src/both.js"); module.exports = () => {};',
  },
])("$runner", ({ script, exporting, load, configFile, config, globalSetup }) => {
  test("runs the files that an edit reaches", async () => {
    const { project, server, changed } = await start(script, {
      [configFile]: config,
      "setup.js": "",
      "all.js": globalSetup,
      "README.md": "",
      "rate.txt": "7",
      "src/one.js": exporting(1),
      "src/both.js": exporting(1),
      "module.test.js": passes(`expect(${load("one")}.value).toBe(${load("both")}.value)`),
      "data.test.js": passes(`expect(${FS}.readFileSync("rate.txt", "utf8")).toBe("7")`),
      "log.test.js": passes(`${FS}.writeFileSync("out.log", String(Math.random()))`).repeat(2),
    });
    expect((await server.call("execute_tests")).data).toMatchObject({ status: "passed", passed: 4 });
    expect((await changed()).data).toMatchObject({ status: "passed", total: 0, unaffected: 4 });
    expect((await changed({ "README.md": "More" })).data).toMatchObject({ status: "passed", total: 0, unaffected: 4 });
    const editedTest = await changed({ "log.test.js": passes("").repeat(2) });
    expect(editedTest.data).toMatchObject({ passed: 2, unaffected: 2 });
    expect((await changed({ "rate.txt": "8" })).data).toMatchObject({ failed: 1, total: 1, unaffected: 3 });
    const stillFailing = await changed({ "new.test.js": passes("") });
    // An import that is worked out could find the new file.
    expect(stillFailing.data).toMatchObject({ failed: 1, passed: 2, unaffected: 2 });
    const sameSize = await changed({ "rate.txt": "7", "src/one.js": exporting(2) });
    expect(sameSize.data).toMatchObject({ failed: 1, passed: 1, unaffected: 3 });
    expectMentions(await changed({ "src/both.js": exporting(2) }), "Ran everything: src/both.js changed.");
    expect((await changed({ "setup.js": "void 0;" })).data).toMatchObject({ status: "passed", passed: 5 });
    rmSync(project.path("src/one.js"));
    expect((await changed()).data).toMatchObject({ status: "failed", failed: 1 });
  });

  test("takes no child process, edit during a run or filtered run for evidence", async () => {
    const node = (code: string) =>
      `process.getBuiltinModule("child_process").execFileSync(process.execPath, ["-e", ${JSON.stringify(code)}])`;
    const { server, changed } = await start(script, {
      "rate.txt": "7",
      "data.test.js": passes(`${FS}.readFileSync("rate.txt")`),
      "child.test.js": passes(node('fs.writeFileSync("rate.txt", fs.readFileSync("rate.txt"))')),
      "idle.test.js": `${passes("")}it("other", () => {});`,
    });
    await server.call("execute_tests", { keywords: "works" });
    expect((await changed()).data).toMatchObject({ passed: 4 });
    expect((await changed()).data).toMatchObject({ passed: 2, unaffected: 2 });
  });

  test("runs failed and new files first", async () => {
    const logs = (name: string, rest = "") => passes(`${FS}.appendFileSync("../order", "${name} "); ${rest}`);
    const { project, changed } = await start(script, {
      "large.test.js": logs("large", "/* Without a history, larger files start first. */"),
      "failed.test.js": logs("failed", "throw 1"),
    });
    await changed({}, { workers: 1 });
    await changed(
      { "../order": "", "new.test.js": logs("new"), "large.test.js": `${project.read("large.test.js")};` },
      { workers: 1 },
    );
    expect(project.read("../order")).toMatch(/^(failed new|new failed) large $/);
  });
});

test("a Vitest run that leaves every file out does not tie unloaded modules to the suite", async () => {
  const project = new Project(
    {
      "package.json": '{ "type": "module", "scripts": { "test": "vitest run --globals" } }',
      "a.test.js": 'it("a", () => {});\n',
      "idle.js": "export const a = 1;\n",
    },
    ["node"],
  );
  const server = await connect(project);
  await server.call("execute_tests");
  for (const edit of [{ "new.js": "" }, { "idle.js": "export const a = 2;\n" }] as Files[]) {
    project.write(edit);
    expect((await server.call("execute_tests", { changed_only: true })).data).toMatchObject({
      total: 0,
      unaffected: 1,
    });
  }
});

test("Mocha runs everything or nothing, and a damaged record everything", async () => {
  const { project, changed } = await start("mocha", {
    "test/a.test.js": passes(`${FS}.writeFileSync("out.log", String(Math.random()))`),
    "test/b.test.js": passes(""),
  });
  expectMentions(await changed(), "Ran everything: no run like this one is on record.");
  expect((await changed()).data).toMatchObject({ status: "passed", total: 0, unaffected: 2 });
  const folder = join(project.cache, "assay/v1/records");
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), "{");
  expectMentions(await changed(), "Ran everything: the record was damaged.");
  expect((await changed({ "test/b.test.js": passes("throw 1") })).data).toMatchObject({ failed: 1, passed: 1 });
  expect((await changed()).data).toMatchObject({ failed: 1, passed: 1 });
});

test("Vitest files are reached through an environment, a link, a new snapshot, a plugin and a stylesheet", async () => {
  const { project, changed } = await start("vitest --no-file-parallelism", {
    "vitest.config.mjs": `const load = (id) => (id === "virtual" ? "export default " + ${FS}.readFileSync("rate.json") : null);
      const plugins = [{ name: "rate", resolveId: (id) => (id === "virtual" ? id : null), load }];
      const own = { test: { name: "second", globals: true, include: ["own.js"], environment: "./environment.js" } };
      export default { test: { projects: [{ plugins, test: { name: "plain", globals: true, css: true } }, own] } };`,
    "rate.json": "7",
    "base.css": "a { color: red }",
    "page.css": '@import "./base.css";',
    "linked/size.txt": "1",
    "value.js": "export default 1;",
    "lib/node_modules/.keep": "",
    "environment.js": `import value from "./value.js";
      export default { name: "own", viteEnvironment: "ssr", setup(global) { global.value = value; return { teardown() {} }; } };`,
    "own.js": passes("expect(value).toBe(1)"),
    "direct.test.js": `import "./rate.json"; import "./base.css"; import "./value.js";
      ${passes(`${FS}.readFileSync("linked/size.txt")`)}`,
    "indirect.test.js": `import rate from "virtual"; import css from "./page.css?inline";
      ${passes("expect(rate).toBe(7)")}${passes('expect(css).toContain("red")')}`,
    "link.test.js": passes(`expect(${FS}.readFileSync("lib/node_modules/linked/size.txt", "utf8")).toBe("1")`),
    "snapshot.test.js": passes('await expect("text").toMatchFileSnapshot("text.md")'),
  });
  symlinkSync(project.path("linked"), project.path("lib/node_modules/linked"), "junction");
  expect((await changed()).data).toMatchObject({ status: "passed", passed: 6 });
  const edits = { "value.js": "export default 2;", "linked/size.txt": "2", "text.md": "other" };
  const reply = await changed(edits);
  expect(reply.data, reply.text).toMatchObject({ failed: 3, passed: 1, unaffected: 2 });
  expect((await changed({ "rate.json": "8" })).data).toMatchObject({ failed: 4 });
  expect((await changed({ "base.css": "a { color: blue }" })).data).toMatchObject({ failed: 5 });
});

test("a module outside the repository counts, and so does a removed test file", async () => {
  const { project, changed } = await start("jest", {
    "../sibling.js": "module.exports = 1;",
    "jest.config.js": 'module.exports = { globals: { value: require("../sibling.js") } };',
    "a.test.js": passes("expect(value).toBe(1)"),
    "b.test.js": passes(`expect(${FS}.existsSync("a.test.js")).toBe(true)`),
  });
  await changed();
  expect((await changed()).data).toMatchObject({ total: 0, unaffected: 2 });
  expect((await changed({ "../sibling.js": "module.exports = 2;" })).data).toMatchObject({ failed: 1 });
  rmSync(project.path("a.test.js"));
  expect((await changed()).data).toMatchObject({ failed: 1, total: 1 });
});

test("Mocha counts a module outside the repository, and a file that came during a run", async () => {
  const { project, changed } = await start("mocha", {
    "../sibling.js": "module.exports = 1;",
    "test/a.test.js": passes('require("assert").equal(require("../../sibling.js"), 1)'),
  });
  await changed();
  expect((await changed({ "../sibling.js": "module.exports = 2;" })).data).toMatchObject({ failed: 1 });
  // A file in a moved folder is not seen as the test's own output.
  const moves = passes(`${FS}.renameSync("../outer", "inner")`);
  expect((await changed({ "../outer/file": "", "test/a.test.js": moves })).data).toMatchObject({ passed: 1 });
  rmSync(project.path("inner"), { recursive: true });
  expect((await changed()).data).toMatchObject({ failed: 1 });
});

test("Vitest files that share their globals run together", async () => {
  const { changed } = await start("vitest --globals --no-isolate", {
    "a.test.js": passes(""),
    "b.test.js": passes("throw 1"),
  });
  await changed();
  const again = await changed();
  expect(again.data).toMatchObject({ failed: 1, passed: 1 });
  expectMentions(again, "Ran everything: the files are not isolated.");
});

const BARREL = {
  "src/tax.ts": "const RATE = 20;\nexport function tax(net: number): number {\n  return net * RATE;\n}\n",
  "src/tip.ts": "export const tip = async (net: number): Promise<number> => net + 1;\n",
  "src/index.ts": 'export * from "./tax";\nexport * from "./tip";\n',
};
const barrelTests = (head: string) => ({
  "tax.test.ts": `${head}import { tax } from "./src/index";\nit("tax", () => {\n  if (tax(1) !== 20) throw new Error();\n});\n`,
  "tip.test.ts": `${head}import { tip } from "./src/index";\nit("tip", async () => {\n  if ((await tip(1)) !== 2) throw new Error();\n});\n`,
});

const COMPILERS = [
  { script: "vitest --globals", head: "" },
  { script: "vitest --globals --pool=threads", head: "" },
  { script: "node --import tsx --test *.test.ts", head: 'import { it } from "node:test";\n' },
  {
    script: "jest --runInBand --preset=ts-jest",
    head: "declare function it(name: string, run: () => unknown): void;\n",
    files: { "tsconfig.json": '{ "compilerOptions": { "target": "es2022", "module": "commonjs", "types": [] } }' },
  },
];

test.for(COMPILERS)("a barrel file does not tie the tests of $script together", async ({ script, head, files }) => {
  const { project, changed } = await start(script, { ...BARREL, ...barrelTests(head), ...files });
  const replace = (file: string, from: string, to: string) => changed({ [file]: project.read(file).replace(from, to) });
  const expectReply = (reply: Awaited<ReturnType<typeof changed>>, fields: object) =>
    expect(reply.data, reply.text).toMatchObject(fields);
  expectReply(await changed(), { passed: 2 });
  expectReply(await replace("src/tip.ts", "+ 1", "+ 2"), { failed: 1, total: 1, unaffected: 1 });
  expectReply(await replace("src/tip.ts", "+ 2", "+ 1"), { passed: 1, total: 1, unaffected: 1 });
  expectReply(await replace("src/tax.ts", "* RATE", "* RATE + 0"), { passed: 1, total: 1, unaffected: 1 });
  expectReply(await replace("src/tax.ts", "\n", "\nexport function unused(): void {}\n"), { total: 1, unaffected: 1 });
  // No test enters it, and still no file loads.
  const broken = await replace(
    "src/tax.ts",
    "void {}",
    script.includes("jest") ? "void { missing(); }" : "void { /(/.test(''); }",
  );
  expect(broken.data.failures, broken.text).toHaveLength(2);
});

test.for(COMPILERS)("$script ties a curried function only to its callers", async ({ script, head, files }) => {
  const using = (body: string) => `${head}import { fee } from "./fee";\nit("fee", () => {\n  ${body};\n});\n`;
  const { project, changed } = await start(script, {
    ...files,
    "fee.ts": "export const fee = (rate = 2): (() => () => number) => () => (): number => {\n  return rate * 10;\n};\n",
    "none.test.ts": using("void fee"),
    "outer.test.ts": using("fee()"),
    "all.test.ts": using("if (fee()()() !== 20) throw new Error()"),
  });
  const replace = async (from: string, to: string) =>
    (await changed({ "fee.ts": project.read("fee.ts").replace(from, to) })).data;
  expect((await changed()).data).toMatchObject({ passed: 3 });
  // The files that read what tsx cached during the first run are due once more.
  await changed();
  expect(await replace("* 10", "* 11")).toMatchObject({ failed: 1, total: 2, unaffected: 1 });
  expect(await replace("* 11", "* 10")).toMatchObject({ passed: 2, total: 2, unaffected: 1 });
  expect(await replace("rate = 2", "rate = JSON.parse('')")).toMatchObject({ failed: 2 });
});

test("Mocha only loads its files after an edit that no test reaches", async () => {
  const { changed } = await start("mocha", {
    "tax.js": "exports.tax = () => 20;\nexports.unused = () => 1;",
    "test/a.test.js": passes('require("assert").equal(require("../tax.js").tax(), 20)'),
    "test/b.test.js": `require("../tax.js");\n${passes("")}`,
  });
  await changed();
  const idle = await changed({ "tax.js": "exports.tax = () => 20;\nexports.unused = () => 2;" });
  expect(idle.data, idle.text).toMatchObject({ status: "passed", total: 0, unaffected: 2 });
  const broken = await changed({ "tax.js": "exports.tax = () => 20;\nexports.unused = () => /(/;" });
  expect(broken.data.status).toBe("failed");
  const wrong = await changed({ "tax.js": "exports.tax = () => 21;\nexports.unused = () => 2;" });
  expect(wrong.data).toMatchObject({ failed: 1, passed: 1 });
  expectMentions(wrong, "Ran everything: tax.js changed, and Mocha's files share");
});
