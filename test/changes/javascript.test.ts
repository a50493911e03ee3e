import { readdirSync, rmSync, writeFileSync } from "node:fs";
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
    expect(stillFailing.data).toMatchObject({ failed: 1, passed: 1, unaffected: 3 });
    const sameSize = await changed({ "rate.txt": "7", "src/one.js": exporting(2) });
    expect(sameSize.data).toMatchObject({ failed: 1, passed: 1, unaffected: 3 });
    expectMentions(await changed({ "src/both.js": exporting(2) }), "Ran everything: src/both.js changed.");
    expect((await changed({ "setup.js": "void 0;" })).data).toMatchObject({ status: "passed", passed: 5 });
    rmSync(project.path("src/one.js"));
    expect((await changed()).data).toMatchObject({ status: "failed", total: 5 });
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
});

test("Mocha runs everything or nothing, and a damaged record everything", async () => {
  const { project, changed } = await start("mocha", {
    "test/a.test.js": passes(`${FS}.writeFileSync("out.log", String(Math.random()))`),
    "test/b.test.js": passes(""),
  });
  expectMentions(await changed(), "Ran everything: no run like this one is on record.");
  expect((await changed()).data).toMatchObject({ status: "passed", total: 0, unaffected: 2 });
  const folder = join(project.cache, "assay/v1/javascript");
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), "{");
  expectMentions(await changed(), "Ran everything: the record was damaged.");
  expect((await changed({ "test/b.test.js": passes("throw 1") })).data).toMatchObject({ failed: 1, passed: 1 });
  expect((await changed()).data).toMatchObject({ failed: 1, passed: 1 });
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
