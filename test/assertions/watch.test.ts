import { once } from "node:events";
import { renameSync, rmSync } from "node:fs";
import { relative } from "node:path";
import { expect, test } from "vitest";
import { sourcesOf } from "../../src/assertions/watch/server-source.ts";
import { type Files, Project, source, startCli } from "../support/index.ts";
import { isRunning } from "../support/processes.ts";
import { assay } from "./support.ts";

/** It answers with the text of `word.js`. While there is a file `../hold`, it notes its pid there and waits. */
const SERVER = source`
  const fs = require("node:fs");
  const word = require("./word.js");
  const send = (id, result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  fs.appendFileSync("server.log", "started\n");
  if (process.argv[2]) fs.appendFileSync(process.argv[2], "started\n");
  require("node:readline").createInterface({ input: process.stdin }).on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    const serverInfo = { name: "word", version: "1" };
    if (method === "initialize") send(id, { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
    if (method !== "tools/call") return;
    if (fs.existsSync("../hold")) fs.writeFileSync("../held", String(process.pid));
    while (fs.existsSync("../hold")) await new Promise((resolve) => setTimeout(resolve, 10));
    send(id, { content: [{ type: "text", text: word }] });
  });
`;
const says = (word: string) => ({ "dist/word.js": `module.exports = "${word}";` });
const wants = (word: string, more = "") =>
  `server: {command: node, args: [dist/server.js${more}]}\nassert: {tool: say, expect: {equals: ${word}}}`;

function watching(files: Files, ...flags: string[]) {
  const built = { "package.json": "{}", ".gitignore": "dist\n", "dist/server.js": SERVER, ...says("one") };
  const project = new Project({ ...built, ...files }, []);
  const child = startCli(project, "assert", "watch", "--suite", "evals", ...flags);
  let unread = "";
  child.stdout.on("data", (text) => {
    unread += text;
  });
  /** All that is printed up to the end of the next report that matches. */
  async function until(start: string): Promise<string> {
    const pattern = new RegExp(`^${start}.*?\n\n`, "ms");
    await expect.poll(() => unread).toMatch(pattern);
    const { index = 0, 0: found = "" } = pattern.exec(unread) ?? {};
    const read = unread.slice(0, index + found.length);
    unread = unread.slice(read.length);
    return read;
  }
  return { project, child, until };
}

test("a change to the build, a deep file, the fixture or a named path reruns, and only news is shown", async () => {
  const files = { "evals/a/b/one.yaml": wants("one"), "data/x": "", "../shared/x": "" };
  const { project, until } = watching(files, "--fixture", "data", "--watch", "../shared", "--interval", "20ms");
  const first = await until("1 assertions, 1 passed");
  expect(first).toContain("Watching suite: evals; fixture: data; also: ../shared; server: ., dist\n");
  expect(first).toContain("PASS  one.yaml");
  expect(first).not.toMatch(/cancelled|out of date/);
  expect(first).not.toContain("\x1b");

  rmSync(project.path("dist"), { recursive: true });
  await until("1 assertions, 0 passed");
  project.write({ ...says("two"), "dist/server.js": SERVER });
  await until('1 assertions, 0 passed, 1 failed\nFAIL[^\n]*\n +expected exactly "one"\n +got: two');

  project.write({ "evals/a/b/one.yaml": wants("two") });
  await until("1 assertions, 1 passed\nFAIL -> PASS  one.yaml");
  for (const file of ["data/x", "../shared/x", "src/new.ts"]) {
    project.write({ [file]: "changed" });
    const rerun = await until("1 assertions, 1 passed");
    expect(rerun).toContain(`running for ${file}\n`);
    expect(rerun).not.toContain("PASS");
  }
});

test("a broken file and a missing suite are reported, and watching goes on", async () => {
  const { project, until } = watching({ "evals/one.yaml": wants("one") });
  await until("1 assertions, 1 passed");
  project.write({ "evals/two.yaml": "assert: [" });
  expect(await until("2 assertions, 1 passed")).toMatch(/new -> FAIL {2}two.yaml.*two.yaml:1: /s);
  renameSync(project.path("evals"), project.path("../away"));
  await until("error: the suite evals does not exist");
  project.write({ "evals/one.yaml": wants("one") });
  await until("1 assertions, 1 passed\nFAIL -> gone  two.yaml");
});

test("an edit during a run is not lost between polls, and the old result is never shown", async () => {
  const { project, until } = watching({ "evals/one.yaml": wants("one"), "../hold": "" }, "--interval", "1h");
  await expect.poll(() => project.has("../held")).toBe(true);
  project.write(says("two"));
  rmSync(project.path("../hold"));
  const printed = await until("1 assertions");
  expect(printed).toMatch(/cancelled.*running for dist\/word.js.*got: two/s);
});

test("a file that the server writes in every run causes no endless loop", async () => {
  const { project, until } = watching({ "evals/one.yaml": wants("one", ", state.json") });
  expect(await until("may be out of date: 1 assertions, 1 passed")).toContain("Changed during the run: state.json.");
  project.write(says("two"));
  expect(await until("may be out of date: 1 assertions, 0 passed")).toMatch(/^\S+ running for dist\/word.js\n/);
});

test("a signal during a run ends the server too", async () => {
  const { project, child } = watching({ "evals/one.yaml": wants("one"), "../hold": "" });
  await expect.poll(() => project.has("../held") && project.read("../held")).toBeTruthy();
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(isRunning(Number(project.read("../held")))).toBe(false);
});

test("flags that cannot work are refused", async () => {
  const project = new Project({}, []);
  expect(await assay(project, "watch", "--interval", "0s")).toMatchObject({ code: 2 });
  expect((await assay(project, "watch", "--watch", "nowhere")).stderr).toContain("nowhere, which does not exist");
});

test.each([
  ["node web/dist/server.js", "web", "web/dist/server.js"],
  ["npx tsx web/src/index.ts", "web", "web/src/index.ts"],
  ["npm --prefix web start", "web", "web/dist/server.js"],
  ["py/.venv/bin/python -m notes.server", "lib/notes", "lib/notes/__init__.py"],
  ["uv --directory py run server.py", "py", "py/server.py"],
  ["uv run --project=py python -m shop", "py", "py/src/shop/__init__.py"],
  ["fastmcp run py/server.py:app", "py", "py/server.py"],
  ["web/target/server", "web", "web/target/server"],
  ["node web/node_modules/other/index.js", undefined, undefined],
  ["py/.venv/bin/other", undefined, undefined],
])("the source of %s is found", (line, folder, entry) => {
  const empty = ["py/pyproject.toml", "py/.venv/pyvenv.cfg", "py/server.py", "py/src/shop/a.py", "lib/notes/server.py"];
  const manifest = { "web/package.json": '{"scripts": {"start": "node dist/server.js"}}' };
  const { root } = new Project({ ...manifest, ...Object.fromEntries(empty.map((file) => [file, ""])) }, []);
  const [command, ...args] = line.split(" ");
  const found = sourcesOf({ command, args, env: { PYTHONPATH: "lib" } }, root, {});
  const paths = found.flatMap((each) => [each.folder, each.entry]).map((path) => path && relative(root, path));
  expect(paths).toEqual(folder ? [folder, entry] : []);
});
