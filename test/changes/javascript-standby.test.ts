import { cpSync, realpathSync, symlinkSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { connect, expectMentions, Project } from "../support/index.ts";
import { untilStandbyIsIdle } from "../support/processes.ts";

const FS = 'process.getBuiltinModule("fs")';
/** Leaves the time at which the runner's process started in `../started`. */
const NOTES_START = `${FS}.writeFileSync("../started", String(performance.timeOrigin));`;
const onlyOnPosix = test.skipIf(process.platform === "win32");

async function start(project: Project) {
  const server = await connect(project);
  let runs = 0;
  return async (args = {}, beforehand?: () => void) => {
    if (runs++ > 0) await untilStandbyIsIdle(server.pid);
    beforehand?.();
    const asked = Date.now();
    const reply = await server.call("execute_tests", args);
    return { reply, ...reply.data, early: Number(project.read("../started")) < asked };
  };
}

onlyOnPosix.for([
  { script: "vitest --globals", config: "vitest.config.mjs", ending: "export default {};" },
  { script: "mocha", config: ".mocharc.cjs", ending: "" },
])("a standby for $script sees edits, keeps the record and shows output", async ({ script, config, ending }) => {
  const manifest = JSON.stringify({ scripts: { test: script } });
  const project = new Project(
    {
      "package.json": manifest,
      [config]: NOTES_START + ending,
      "value.mjs": "export default 1;",
      "test/a.test.mjs": 'import value from "../value.mjs"; it("works", () => { if (value !== 1) throw Error(); });',
    },
    ["node"],
  );
  const run = await start(project);
  expect(await run()).toMatchObject({ status: "passed", early: false });
  project.write({ "test/b.test.mjs": 'it("works", () => {});' });
  expect(await run()).toMatchObject({ status: "passed", passed: 2, early: true });
  project.write({ "value.mjs": "export default 2;" });
  expect(await run({ changed_only: true })).toMatchObject({ failed: 1, early: true });
  expect(await run({}, () => project.write({ "package.json": `${manifest}\n` }))).toMatchObject({
    failed: 1,
    early: false,
  });
  project.write({ [config]: 'throw new Error("bad config");' });
  expectMentions((await run()).reply, "bad config");
});

onlyOnPosix("a standby whose runner was edited gives way to a cold run", async () => {
  const project = new Project(
    {
      "package.json": JSON.stringify({ scripts: { test: "mocha" } }),
      "test/a.js": `${NOTES_START} it("works", () => { if (globalThis.patched) throw Error(); });`,
    },
    [],
  );
  const installed = realpathSync(inject("toolchains").node);
  symlinkSync(installed, project.path("../node_modules"));
  cpSync(`${installed}/mocha`, project.path("node_modules/mocha"), { recursive: true });
  const run = await start(project);
  await run();
  expect(await run()).toMatchObject({ status: "passed", early: true });
  const cli = "node_modules/mocha/lib/cli/cli.js";
  const patch = () => project.write({ [cli]: `${project.read(cli)}\nglobalThis.patched = true;` });
  expect(await run({}, patch)).toMatchObject({ failed: 1, early: false });
});
