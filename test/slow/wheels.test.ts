// Builds the wheels of the last commit, and uses them where there is no Node.
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { repository } from "../../scripts/dependencies.mjs";
import { STOP_EVENTS } from "../support/hook-events.ts";
import { connect, expectMentions, Project, source } from "../support/index.ts";
import { projectFor } from "../support/javascript-projects.ts";
import { committed } from "../support/repository.ts";
import { BASKET } from "../support/samples.ts";
import {
  BUNDLED_VERSION,
  fastMcpPython,
  installer,
  OLDER_VERSION,
  olderNode,
  pipInstall,
  withoutNode,
} from "../support/wheels.ts";

const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "assay-wheels-")));
const clone = join(folder, "clone");
const wheels = join(folder, "the wheels");
const ASSAY = join(wheels, `assay_mcp-${manifest.version}-py3-none-any.whl`);
const PLUGIN = join(wheels, `pytest_assay_mcp-${manifest.version}-py3-none-any.whl`);
const WITH_NODE = `${ASSAY}[node]`;

beforeAll(() => {
  execFileSync("git", ["clone", "--quiet", repository, clone]);
  execFileSync("npm", ["--prefix", clone, "run", "build:wheels", "--", "the wheels"], { cwd: folder });
}, 600_000);
afterAll(() => fs.rmSync(folder, { recursive: true, force: true }));

type Command = [string, ...string[]];

const run = ({ root, env }: Project, [program, ...args]: Command, input = "") =>
  spawnSync(program, args, { cwd: root, env, input, encoding: "utf8" });

async function expectMainJob(project: Project, command: Command): Promise<void> {
  const server = await connect(project, { command });
  const reply = await server.call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "failed", passed: 2, failed: 1, skipped: 1 });
  expectMentions(reply, "tests/test_basket.py::test_discount", "90 == 85");
  await server.client.close();
}

/** The server and the hooks, as `init` wrote them. */
async function expectSetupWorks(project: Project): Promise<void> {
  const { command, args } = JSON.parse(project.read(".mcp.json")).mcpServers.assay;
  await expectMainJob(project, [command, ...args]);
  const { hooks } = JSON.parse(project.read(".claude/settings.local.json"));
  const event = JSON.stringify({ ...STOP_EVENTS["claude-code"], cwd: project.root });
  const fire = (name: string) => JSON.parse(run(project, ["sh", "-c", hooks[name][0].hooks[0].command], event).stdout);
  expect(fire("SessionStart")).toEqual({});
  project.write({ "tests/test_new.py": "def test_new(): assert 1 == 2\n" });
  expect(fire("Stop")).toMatchObject({ decision: "block", reason: expect.stringContaining("test_new") });
}

function expectInitKnowsItsSetup(project: Project, assay: Command): void {
  expect(project.run(...assay, "init", "claude-code", "--hooks")).toMatch(/already has Assay.*already has the hooks/s);
  project.run(...assay, "init", "--remove");
  expect([".mcp.json", ".claude"].filter((file) => project.has(file))).toEqual([]);
}

test("the build gives two wheels with their licences, and leaves the clone clean", () => {
  expect(fs.readdirSync(wheels).map((name) => join(wheels, name))).toEqual([ASSAY, PLUGIN]);
  const project = new Project({}, []);
  withoutNode(project);
  const listed = (wheel: string) => project.run("python3", "-m", "zipfile", "--list", wheel);
  expect(listed(ASSAY)).toMatch(/THIRD-PARTY-NOTICES.*LICENSE/s);
  expect(listed(PLUGIN)).toContain("LICENSE");
  expect(project.run("git", "-C", clone, "status", "--porcelain")).toBe("");
});

test("pip: a clean environment runs a pytest suite over MCP, and the setup outlives a reinstall", async () => {
  const project = committed(new Project(BASKET, []));
  withoutNode(project);
  pipInstall(project, WITH_NODE, "pytest");
  const assay: Command = [project.path(".venv/bin/assay")];
  await expectMainJob(project, assay);
  expect(run(project, [".venv/bin/python", "-m", "assay_mcp", "test"]).status).toBe(1);
  project.run(...assay, "init", "claude-code", "--hooks");
  pipInstall(project, "--force-reinstall", "--no-deps", ASSAY);
  await expectSetupWorks(project);
  expectInitKnowsItsSetup(project, assay);
});

test("the plugin runs a suite against a FastMCP server, and says what is missing until it can", () => {
  const adds = (sum: number) => source`
    server: {command: ${JSON.stringify(fastMcpPython())}, args: [server.py]}
    assert: {tool: add, args: {a: 2, b: 3}, expect: {equals: "${sum}"}}
  `;
  const files = {
    "pytest.ini": "[pytest]\nmcp_suite = evals\n",
    "test_own.py": "def test_own(): pass\n",
    "evals/right.yaml": `name: adds\n${adds(5)}`,
    "evals/wrong.yaml": adds(6),
    "server.py": source`
      from fastmcp import FastMCP

      server = FastMCP("sums")

      @server.tool
      def add(a: int, b: int) -> int:
          return a + b

      server.run(show_banner=False)
    `,
  };
  const project = new Project(files, []);
  withoutNode(project);
  const pytest = (...args: string[]) => run(project, [".venv/bin/pytest", "-v", ...args]).stdout;
  pipInstall(project, PLUGIN);
  expect(pytest()).toMatch(/Install Assay's wheel.*2 failed, 1 passed/s);
  expect(pytest("test_own.py")).toMatch(/= 1 passed in/);
  pipInstall(project, ASSAY);
  expect(pytest()).toMatch(/Install Node.*assay-mcp\[node\].*2 failed, 1 passed/s);
  pipInstall(project, WITH_NODE);
  // The one in its own environment comes first.
  fs.writeFileSync(join(project.env.PATH ?? "", "assay"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  expect(pytest()).toMatch(/right.yaml::adds PASSED.*wrong.yaml::wrong FAILED.*got: 5.*1 failed, 2 passed/s);
});

test("without the extra it needs a new enough Node on PATH, and gives both fixes", () => {
  const project = new Project(BASKET, []);
  const node = join(withoutNode(project), "node");
  pipInstall(project, ASSAY, "pytest");
  const assay = (...args: string[]) => run(project, [".venv/bin/assay", ...args]);
  const needs = `Assay needs Node ${manifest.engines.node.slice(2)} or later`;
  const refusal = (why: string) => expect.stringMatching(RegExp(`${needs}, and .*${why}.*Install Node.*\\[node]`, "s"));
  expect(assay()).toMatchObject({ status: 2, stdout: "", stderr: refusal("none on PATH") });
  const hook = assay("hook", "stop");
  expect([hook.status, JSON.parse(hook.stdout)]).toEqual([0, { systemMessage: refusal("none on PATH") }]);

  fs.writeFileSync(node, "#!/bin/sh\necho No version is set.\n", { mode: 0o755 });
  expect(assay()).toMatchObject({ status: 2, stdout: "", stderr: refusal("does not start") });
  fs.rmSync(node);
  fs.symlinkSync(olderNode(), node);
  expect(assay().stderr).toEqual(refusal(`is v${OLDER_VERSION}`));
  fs.rmSync(node);
  fs.symlinkSync(process.execPath, node);
  expect(assay("doctor").stdout).toContain(`on Node ${process.versions.node}`);
  pipInstall(project, WITH_NODE);
  expect(assay("doctor").stdout).toContain(`on Node ${process.versions.node}`);
});

test.for([undefined, "C.UTF-8"])("the launcher passes on the variables as they were, with LC_CTYPE %s", (locale) => {
  const project = new Project({}, []);
  fs.symlinkSync(process.execPath, join(withoutNode(project), "node"));
  pipInstall(project, ASSAY);
  project.write({ "../variables.cjs": "console.log(JSON.stringify(process.env)); process.exit();" });
  const preload = `--require ${join(project.scratch, "variables.cjs")}`;
  const env = { PATH: project.env.PATH, NODE_OPTIONS: preload, ...(locale && { LC_CTYPE: locale }) };
  expect(JSON.parse(execFileSync(project.path(".venv/bin/assay"), { env, encoding: "utf8" }))).toEqual(env);
});

test.for(["pipx", "uv"] as const)("%s installs it as a tool", async (name) => {
  const project = committed(new Project(BASKET));
  withoutNode(project);
  project.run(installer(name), ...(name === "uv" ? ["tool"] : []), "install", WITH_NODE);
  const assay: Command = [join(project.env.HOME ?? "", ".local/bin/assay")];
  expect(project.run(...assay, "init", "claude-code", "--hooks")).not.toContain("cache");
  await expectSetupWorks(project);
  expectInitKnowsItsSetup(project, assay);
});

test.for(["uvx", "pipx run"])("%s runs it, and the setup outlives its cache", async (name) => {
  const project = committed(new Project(BASKET));
  withoutNode(project);
  const assay: Command =
    name === "uvx"
      ? [installer("uvx"), "--from", WITH_NODE, "assay"]
      : [installer("pipx"), "run", "--spec", WITH_NODE, "assay"];
  await expectMainJob(project, assay);
  const data = join(project.env.HOME ?? "", ".local/share/assay");
  expect(run(project, [...assay, "init", "claude-code", "--print"]).stderr).toContain("uv tool install");
  expect(fs.existsSync(data)).toBe(false);
  expect(project.run(...assay, "init", "claude-code", "--hooks")).toContain(`a copy in ${data}`);
  fs.rmSync(project.cache, { recursive: true });
  await expectSetupWorks(project);
  expectInitKnowsItsSetup(project, assay);
});

test("uvx's environment is not taken for the project's, and nothing of Assay's gets on the tests' PATH", () => {
  const notesPath = 'import os\ndef test_path():\n    with open("path.txt", "w") as f: f.write(os.environ["PATH"])\n';
  const project = new Project({ "pytest.ini": "[pytest]\n", "test_path.py": notesPath });
  const bin = withoutNode(project);
  const assay: Command = [installer("uvx"), "--from", WITH_NODE, "assay"];
  project.run(...assay, "test");
  expect(project.read("path.txt")).toBe(`${project.path(".venv/bin")}:${bin}`);
  fs.unlinkSync(project.path(".venv"));
  const interpreter = () => run(project, [...assay, "doctor"]).stdout;
  expect(interpreter()).toContain(join(bin, "python3"));
  // uvx uses an installed tool's environment if there is one.
  project.run(installer("uv"), "tool", "install", WITH_NODE);
  expect(interpreter()).toContain(join(bin, "python3"));
});

const NOTES_ITS_NODE = `it("notes", () => {
  const child = require("node:child_process").execFileSync("node", ["-p", "process.version"], { encoding: "utf8" });
  require("node:fs").writeFileSync("node.txt", process.version + " " + child.trim());
});`;

// Mocha needs a newer Node than the older one.
const RUNNERS = ["vitest", "jest", "node:test"] as const;

test.for(RUNNERS)("%s runs on the project's Node, and on the bundled one only if asked", async (runner) => {
  const project = projectFor(runner, NOTES_ITS_NODE);
  fs.symlinkSync(olderNode(), join(withoutNode(project), "node"));
  pipInstall(project, WITH_NODE);
  const server = await connect(project, { command: [project.path(".venv/bin/assay")] });
  for (const [interpreter, version] of [
    [undefined, OLDER_VERSION],
    ["bundled-node", BUNDLED_VERSION],
  ]) {
    const reply = await server.call("execute_tests", { interpreter });
    expect(reply.data, reply.text).toMatchObject({ status: "passed", total: 1 });
    expect(project.read("node.txt")).toBe(`v${version} v${version}`);
  }
});

// A Node that `n` installed is found whatever the variables say.
test.skipIf(fs.existsSync("/usr/local/n"))("with only the bundled Node, just the JavaScript is refused", async () => {
  const files = {
    ...BASKET,
    "pyproject.toml": '[tool.assay.commands]\nown = ["python", "-c", "pass"]\n',
    "tsconfig.json": "{}",
    "a.ts": "export {};\n",
  };
  const scripts = { pretest: "node -e 0", test: "jest" };
  const project = committed(projectFor("jest", NOTES_ITS_NODE, files, { scripts }));
  withoutNode(project);
  pipInstall(project, WITH_NODE, "pytest");
  const assay: Command = [project.path(".venv/bin/assay")];
  const server = await connect(project, { command: assay });
  const reply = await server.call("execute_tests");
  expect(reply.data, reply.text).toMatchObject({ status: "error", passed: 2, failed: 1 });
  expectMentions(reply, "none on PATH", "Install Node", "bundled-node");
  expect(project.has("node.txt")).toBe(false);
  const { stdout } = run(project, [...assay, "verify", "--only", "lint", "--only", "types", "--full", "--json"]);
  expect(JSON.parse(stdout).checks, stdout).toMatchObject([
    { tool: "tsc", status: "error", output: expect.stringContaining("bundled-node") },
    { tool: "own", status: "passed" },
  ]);

  const managed = join(project.env.HOME ?? "", `.nvm/versions/node/v${OLDER_VERSION}/bin`);
  fs.mkdirSync(managed, { recursive: true });
  fs.symlinkSync(olderNode(), join(managed, "node"));
  // The bundled one would fit, and the project's does not.
  for (const pin of ["", "24"]) {
    project.write({ ".nvmrc": pin, "node.txt": "" });
    await server.call("execute_tests", { path: "test/a.test.js" });
    expect(project.read("node.txt")).toBe(`v${OLDER_VERSION} v${OLDER_VERSION}`);
  }
  fs.writeFileSync(join(project.env.PATH ?? "", "node"), "#!/bin/sh\necho v16.20.2\n", { mode: 0o755 });
  expectMentions(await server.call("execute_tests", { path: "test/a.test.js" }), "is 16.20.2", "bundled-node");
});

test("pip builds a git URL with no Node", async () => {
  const project = new Project(BASKET, []);
  const { HOME } = project.env;
  withoutNode(project);
  // npm's settings and cache are there.
  Object.assign(project.env, { HOME });
  pipInstall(project, `assay-mcp[node] @ git+${pathToFileURL(clone)}`, "pytest");
  await expectMainJob(project, [project.path(".venv/bin/assay")]);
});
