import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  connect,
  expectMentions,
  type Files,
  launch,
  Project,
  type Server,
  source,
  startCli,
} from "../support/index.ts";
import { BASKET } from "../support/samples.ts";

const MODERN = "2026-07-28";
const ONE_TEST = { "test_one.py": "def test_one(): pass\n" };

const uriOf = (path: string): string => pathToFileURL(path).href;
const never = (): Promise<string[]> => new Promise(() => {});

/** A folder beside the project. */
function folderWith({ scratch }: Project, name: string, files: Files = {}): string {
  const folder = join(scratch, name);
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  }
  return folder;
}

/** Gives the project's user a home folder, in which a client can start the server. */
function homeOf(project: Project, files: Files = {}): string {
  const home = folderWith(project, "home", files);
  Object.assign(project.env, { HOME: home, USERPROFILE: home });
  return home;
}

/** The refusal of a missing path names the root, and runs nothing. */
async function rootOf(server: Server, options?: { timeout: number }): Promise<string | undefined> {
  const { text } = await server.call("discover_tests", { path: "no-such-path" }, options);
  return /Paths start from the root, (.*)\.$/.exec(text)?.[1];
}

test("a v1 client's roots give the root, and can change", async () => {
  const [project, next] = [new Project(BASKET), new Project(ONE_TEST)];
  let uris = ["vscode-remote://box/work", uriOf(project.root)];
  const client = new ClientV1({ name: "tests", version: "1" }, { capabilities: { roots: { listChanged: true } } });
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: uris.map((uri) => ({ uri })) }));
  onTestFinished(() => client.close());
  await client.connect(new TransportV1(launch(project, { cwd: homeOf(project) })));
  const run = async () => (await client.callTool({ name: "execute_tests", arguments: {} })).structuredContent;

  expect(await run()).toMatchObject({ status: "failed", passed: 2, failed: 1 });
  uris = [uriOf(next.root)];
  await client.sendRootsListChanged();
  expect(await run()).toMatchObject({ status: "passed", passed: 1 });
});

describe.for([
  { pin: undefined, version: "2025-11-25" },
  { pin: MODERN, version: MODERN },
])("a v2 client on $version", ({ pin }) => {
  test("the first root that is a project is the root, and calls may name the others", async () => {
    const [project, other, stranger] = [new Project(BASKET), new Project(ONE_TEST), new Project(ONE_TEST)];
    const notes = folderWith(project, "notes", { "todo.txt": "" });
    const paths = [join(project.scratch, "gone"), join(notes, "todo.txt"), notes, project.root, other.root];
    const server = await connect(project, { pin, cwd: homeOf(project), roots: () => paths.map(uriOf) });

    const { data } = await server.call("execute_tests");
    expect(data).toMatchObject({ passed: 2, failures: [{ id: "tests/test_basket.py::test_discount" }] });
    expectMentions(await server.call("details"), "test_discount");
    expect((await server.call("execute_tests", { path: other.root })).data).toMatchObject({ passed: 1, total: 1 });
    expectMentions(await server.call("execute_tests", { path: stranger.root }), "outside the root");
  });

  test("escapes in a URI are decoded, and an empty folder will do", async () => {
    const project = new Project();
    const folder = folderWith(project, "my café #1 100%");
    const server = await connect(project, { pin, cwd: homeOf(project), roots: () => [uriOf(folder)] });
    expect(await rootOf(server)).toBe(folder);
  });

  test("with nothing to go by, the root is the working folder", async () => {
    const project = new Project();
    const cwd = homeOf(project);
    project.env.CLAUDE_PROJECT_DIR = join(project.scratch, "gone");
    for (const roots of [undefined, () => [], () => [uriOf(join(project.scratch, "gone"))]])
      expect(await rootOf(await connect(project, { pin, cwd, roots }))).toBe(cwd);
  });

  test("CLAUDE_PROJECT_DIR comes after the client's roots", async () => {
    const [project, other] = [new Project(ONE_TEST), new Project(ONE_TEST)];
    const cwd = homeOf(project);
    project.env.CLAUDE_PROJECT_DIR = project.root;
    expect(await rootOf(await connect(project, { pin, cwd }))).toBe(project.root);
    expect(await rootOf(await connect(project, { pin, cwd, roots: () => [uriOf(cwd)] }))).toBe(project.root);
    expect(await rootOf(await connect(project, { pin, cwd, roots: () => [uriOf(other.root)] }))).toBe(other.root);
  });

  test("the root follows the client's, and a root that is removed is dropped", async () => {
    const [project, next] = [new Project(ONE_TEST), new Project(ONE_TEST)];
    let paths = [project.root];
    const server = await connect(project, { pin, cwd: homeOf(project), roots: () => paths.map(uriOf) });
    expect(await Promise.all([rootOf(server), rootOf(server)])).toEqual([project.root, project.root]);
    paths = [next.root];
    expect(await rootOf(server)).toBe(next.root);
    expectMentions(await server.call("execute_tests", { path: project.root }), "outside the root");
    paths = [next.root, project.root];
    rmSync(next.root, { recursive: true });
    expect(await rootOf(server)).toBe(project.root);
  });

  test("details finds a long call and its stored run after the root has changed", async () => {
    const project = new Project({
      "test_slow.py": source`
        import os
        import time

        def test_slow():
            while not os.path.exists("go"):
                time.sleep(0.05)
            assert 1 + 1 == 3
      `,
    });
    const next = new Project(ONE_TEST);
    let root = project.root;
    const args = ["--max-wait", "0.5"];
    const server = await connect(project, { pin, args, cwd: homeOf(project), roots: () => [uriOf(root)] });
    const { status, run } = (await server.call("execute_tests")).data;
    expect(status).toBe("running");

    root = next.root;
    expect((await server.call("details", { run })).data.status).toBe("running");
    project.write({ go: "" });
    await expect
      .poll(async () => (await server.call("details", { wait: true })).data)
      .toMatchObject({ status: "failed", run });
    expectMentions(await server.call("details", { run, id: "test_slow.py::test_slow" }), "1 + 1");
    expectMentions(await server.call("details"), "No run is stored");
  });
});

describe("a client that does not answer", () => {
  test("is waited for once, and its late answer counts", async () => {
    const [project, late] = [new Project(ONE_TEST), new Project(ONE_TEST)];
    project.env.CLAUDE_PROJECT_DIR = project.root;
    let answer = (_: string[]): void => {};
    const uris = new Promise<string[]>((resolve) => {
      answer = resolve;
    });
    const server = await connect(project, { cwd: homeOf(project), roots: () => uris });
    expect(await rootOf(server, { timeout: 20_000 })).toBe(project.root);
    expect(await rootOf(server, { timeout: 2500 })).toBe(project.root);
    answer([uriOf(late.root)]);
    await expect.poll(() => rootOf(server)).toBe(late.root);
  });

  test("keeps the roots that it last gave, if it answers with an error", async () => {
    const project = new Project(ONE_TEST);
    const roots = vi.fn<() => Promise<string[]>>().mockRejectedValue(new Error("No window is open."));
    const cwd = homeOf(project);
    const server = await connect(project, { cwd, roots });
    expect(await rootOf(server)).toBe(cwd);
    roots.mockResolvedValueOnce([uriOf(project.root)]);
    expect([await rootOf(server), await rootOf(server)]).toEqual([project.root, project.root]);
  });

  test(`on ${MODERN} is not asked for ever`, async () => {
    const project = new Project(ONE_TEST);
    project.env.CLAUDE_PROJECT_DIR = project.root;
    const roots = vi.fn(never);
    const server = await connect(project, { pin: MODERN, cwd: homeOf(project), roots });
    rootOf(server).catch(() => {});
    await expect.poll(() => roots.mock.calls.length).toBe(1);
    await sleep(3100);
    expect(await rootOf(server)).toBe(project.root);
    expect(roots).toHaveBeenCalledOnce();
  });

  test("does not keep the server alive once it has left", async () => {
    const server = startCli(new Project({}, []), "serve");
    const hello = {
      protocolVersion: "2025-06-18",
      capabilities: { roots: {} },
      clientInfo: { name: "a", version: "1" },
    };
    for (const message of [
      { id: "hello", method: "initialize", params: hello },
      { id: "call", method: "tools/call", params: { name: "details" } },
    ])
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const exit = once(server, "exit", { signal: AbortSignal.timeout(30_000) });
    for await (const line of createInterface({ input: server.stdout }))
      if (JSON.parse(line).method === "roots/list") server.stdin.end();
    expect(await exit).toEqual([0, null]);
  });
});

describe("the client is not asked", () => {
  test.for(["--root", "ASSAY_PROJECT_DIR", "PYTHON_MCP_PROJECT_DIR"])("if %s gives a root", async (name) => {
    const project = new Project(ONE_TEST);
    const given = folderWith(project, "empty");
    const args = name === "--root" ? [name, given] : [];
    Object.assign(project.env, { CLAUDE_PROJECT_DIR: project.root }, name === "--root" ? {} : { [name]: given });
    const roots = vi.fn(never);
    expect(await rootOf(await connect(project, { args, cwd: homeOf(project), roots }))).toBe(given);
    expect(roots).not.toHaveBeenCalled();
  });

  test.for<[string, Files, string]>([
    ["a repository", { "app/.git/HEAD": "" }, "app/docs"],
    ["a linked work tree", { "app/.git": "gitdir: elsewhere" }, "app"],
    ["a Node package", { "app/package.json": "{}" }, "app/src/lib"],
    ["a Python package", { "app/setup.py": "" }, "app"],
    ["a folder with a runner's config", { "app/vitest.config.ts": "" }, "app/src"],
    ["a bare folder of tests", { "app/test_a.py": "" }, "app"],
    ["a folder with tests far below", { "app/a/b/c/test_a.py": "" }, "app"],
    ["the sources beside bare tests", { "app/tests/test_a.py": "" }, "app/src"],
    ["a folder of assertions", { "app/echo.yaml": "assert:\n  tool: echo\n" }, "app"],
    ["a home folder with a runner's config", { "pytest.ini": "" }, "."],
    ["a home folder with tests of its own", { "tests/test_a.py": "" }, "."],
  ])("in %s", async ([, files, folder]) => {
    const project = new Project(ONE_TEST, []);
    homeOf(project, files);
    project.env.CLAUDE_PROJECT_DIR = project.root;
    const [cwd, roots] = [folderWith(project, join("home", folder)), vi.fn(never)];
    expect(await rootOf(await connect(project, { cwd, roots }))).toBe(cwd);
    expect(roots).not.toHaveBeenCalled();
  });
});

describe("the working folder is in no project", () => {
  test.for<[string, Files, string]>([
    ["a home folder that is a dotfiles repository", { ".git/HEAD": "" }, "."],
    ["a folder under such a home", { ".git/HEAD": "", "test_stray.py": "" }, "Documents"],
    ["a home folder with a stray manifest", { "package.json": "{}" }, "."],
    ["a home folder with tests somewhere below", { "Downloads/test_a.py": "" }, "."],
    ["an editor's installation", { "editor/app/package.json": "{}", "editor/app/a.test.js": "" }, "editor"],
  ])("in %s", async ([, files, folder]) => {
    const project = new Project(ONE_TEST, []);
    homeOf(project, files);
    const cwd = folderWith(project, join("home", folder));
    expect(await rootOf(await connect(project, { cwd, roots: () => [uriOf(project.root)] }))).toBe(project.root);
  });

  test("at the top of the file system", async () => {
    const project = new Project(ONE_TEST, []);
    const server = await connect(project, { cwd: parse(project.root).root, roots: () => [uriOf(project.root)] });
    expect(await rootOf(server)).toBe(project.root);
  });

  test("but it stays the root if it holds projects and the client names it first", async () => {
    const project = new Project(ONE_TEST, []);
    const cwd = folderWith(project, "shop", { "backend/pyproject.toml": "", "frontend/package.json": "{}" });
    expect(await rootOf(await connect(project, { cwd, roots: () => [cwd, project.root].map(uriOf) }))).toBe(cwd);
  });
});
