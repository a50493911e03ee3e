// Installs the last commit, not the working tree, since that is what a git URL gives.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { repository } from "../../scripts/dependencies.mjs";
import { programIn } from "../../scripts/toolchains.mjs";
import { emptyEnvironment } from "../support/environments.ts";
import { connect, expectMentions, Project } from "../support/index.ts";
import { BASKET } from "../support/samples.ts";

function cloneBeside(project: Project): string {
  const clone = join(project.scratch, "clone");
  project.run("git", "clone", "--quiet", repository, clone);
  return clone;
}

async function expectMainJob(project: Project, ...command: [string, ...string[]]): Promise<void> {
  const server = await connect(project, { command });
  expect((await server.call("discover_tests")).data).toMatchObject({ status: "ok", total: 4 });
  const run = await server.call("execute_tests");
  expect(run.data).toMatchObject({ status: "failed", passed: 2, failed: 1, skipped: 1 });
  expectMentions(run, "tests/test_basket.py::test_discount", "90 == 85");
}

/** Through the entry that `init` writes for that installation. */
async function expectMainJobAfterInit(project: Project, program: string, ...lead: string[]): Promise<void> {
  project.run(program, ...lead, "init", "claude-code");
  const { command, args } = JSON.parse(project.read(".mcp.json")).mcpServers.assay;
  await expectMainJob(project, command, ...args);
}

test("a git URL runs through npx", async () => {
  const project = new Project(BASKET);
  const npx = ["--yes", `git+${pathToFileURL(cloneBeside(project))}`];
  await expectMainJobAfterInit(project, "npx", ...npx);
});

test("the tarball that npm pack makes of a git URL installs globally and locally, and runs the main job", async () => {
  const project = new Project(BASKET);
  const prefix = join(project.scratch, "global");
  project.run("bash", "-c", 'cd .. && npm pack "git+file://$0" && rm -rf "$0"', cloneBeside(project));
  project.run("bash", "-c", 'npm install --global --prefix "$0" ../assay-mcp-*.tgz', prefix);
  await expectMainJob(project, join(prefix, "bin", "assay"));
  project.write({ "package.json": '{ "private": true }\n' });
  project.run("npm", "install", "--save-dev", "../assay-mcp-0.1.0.tgz");
  await expectMainJobAfterInit(project, "npx", "assay");
});

test("a git URL installs into a project and runs the main job", async () => {
  const project = new Project({ ...BASKET, "../tools/package.json": '{ "private": true }\n' });
  const tools = join(project.scratch, "tools");
  project.run("bash", "-c", 'cd "$0" && npm install "$1"', tools, `git+${pathToFileURL(cloneBeside(project))}`);
  await expectMainJob(project, join(tools, "node_modules", ".bin", "assay"));
  const resolved = project.run(
    "node",
    "-p",
    'require.resolve("assay-mcp/vitest", { paths: [process.argv[1]] })',
    tools,
  );
  expect(resolved).toContain(join("dist", "vitest.js"));
});

test.for(["wheel", "git URL"])(
  "the pytest plugin installs from a %s into a clean environment, and passes there",
  (from) => {
    const project = new Project({}, []);
    const python = programIn(emptyEnvironment(project, "clean"), "python");
    const clone = cloneBeside(project);
    const pip = (...args: string[]) => project.run(python, "-m", "pip", ...args, "--quiet");
    project.run(python, "-m", "ensurepip");
    if (from === "wheel") {
      pip("wheel", "--no-deps", "--wheel-dir", "wheels", join(clone, "python"));
      pip("install", project.path("wheels/pytest_assay_mcp-0.1.0-py3-none-any.whl"));
    } else pip("install", `git+${pathToFileURL(clone)}#subdirectory=python`);
    const tests = join(repository, "python/tests");
    expect(project.run(python, "-m", "pytest", "-q", "-p", "no:cacheprovider", tests)).toMatch(/\d+ passed/);
  },
);
