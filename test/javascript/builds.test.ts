import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, Project, runCli } from "../support/index.ts";
import { LAYOUTS, projectFor, RUNNER_NAMES, testFile } from "../support/javascript-projects.ts";
import { committed } from "../support/repository.ts";

const BUILD = "mkdir -p dist && cp src/rate.js dist/ && echo built >> ../builds";
const rate = (value: number) => `exports.rate = ${value};\n`;
const checksRate = (from: string) =>
  `it("rate", () => { if (require("${from}").rate !== 20) throw new Error("wrong rate"); });`;

function built(scripts: Record<string, string>, manifest = {}): Project {
  const files = { "src/rate.js": rate(20) };
  return committed(projectFor("mocha", checksRate("../dist/rate.js"), files, { scripts, ...manifest }), "dist");
}
const builds = (project: Project) => project.read("../builds").split("\n").length - 1;

test("a build before the runner runs, and again only when something has changed", async () => {
  const project = built({ pretest: "npm run lint", lint: "exit 7", build: BUILD, test: "npm run build && mocha" });
  const server = await connect(project);
  const first = await server.call("execute_tests");
  expect(first.data, first.text).toMatchObject({ status: "passed", passed: 1 });
  expectOmits(first, "Not run");
  await server.call("execute_tests");
  expect(builds(project)).toBe(1);

  project.write({ "src/rate.js": rate(17) });
  const verdict = await server.call("verify");
  expect(verdict.data, verdict.text).toMatchObject({ status: "failed", new: 1, old: 0 });
  expect(builds(project)).toBe(2);

  project.write({ "dist/rate.js": rate(20) });
  expect((await server.call("execute_tests")).data.status).toBe("failed");
});

test("an edit made during the build is built by the next run", async () => {
  const project = built({ pretest: `${BUILD} && sed -i.bak s/20/17/ src/rate.js && rm src/*.bak`, test: "mocha" });
  expect([(await runCli(project, "test")).code, (await runCli(project, "test")).code]).toEqual([0, 1]);
});

test("a command that writes nothing in the project runs every time", async () => {
  const project = projectFor(
    "mocha",
    'it("a", () => {});',
    {},
    { scripts: { pretest: "echo reset >> ../builds", test: "mocha" } },
  );
  for (const _ of [1, 2]) await runCli(project, "test");
  expect(builds(project)).toBe(2);
});

test("commands get the script's folder and variables", async () => {
  const script =
    'export A="x y" && cd src && printenv A npm_package_version npm_lifecycle_event > seen && cd .. && mocha';
  const tests = 'it("a", () => require("node:assert").equal(process.env.npm_package_version, "1.2.3"));';
  const project = projectFor("mocha", tests, { "src/a.js": "" }, { version: "1.2.3", scripts: { test: script } });
  expect((await runCli(project, "test")).code).toBe(0);
  expect(project.read("src/seen")).toBe("x y\n1.2.3\ntest\n");
});

test("a build that fails or hangs is named, and no test runs", async () => {
  const project = built({ pretest: "node make.js", test: "mocha" });
  const server = await connect(project);
  project.write({
    "make.js":
      'console.error("rate.js:1 no such type" + "\\n    at node_modules/a.js:1:1".repeat(30)); process.exit(2);',
  });
  const failed = await server.call("execute_tests");
  expect(failed.data).toMatchObject({ status: "error", total: 0 });
  expectMentions(failed, 'the pretest script, "node make.js", exited 2', "rate.js:1 no such type");

  project.write({ "make.js": "setInterval(() => {}, 1000);" });
  const hung = await server.call("execute_tests", { timeout: 1 });
  expect(hung.data.status).toBe("timeout");
  expectMentions(hung, "node make.js");
});

test("the pretest setting turns builds off, and the reply names what did not run", async () => {
  const project = built({ pretest: "node make.js", test: "mocha" }, { assay: { pretest: false } });
  project.write({ "dist/rate.js": rate(20) });
  const reply = await (await connect(project)).call("execute_tests");
  expect(reply.data.status).toBe("passed");
  expectMentions(reply, "Not run from the test script: node make.js");
});

function workspace(runner: keyof typeof LAYOUTS, from: string): Project {
  const app = { scripts: { test: LAYOUTS[runner].command }, dependencies: { core: "*" } };
  const [[file, text] = ["", ""]] = Object.entries(testFile(runner, checksRate(from)));
  const files = {
    "package.json": JSON.stringify({ workspaces: ["core", "app"] }),
    "core/package.json": JSON.stringify({ name: "core", main: "dist/rate.js", scripts: { build: BUILD } }),
    "core/src/rate.js": rate(20),
    "app/package.json": JSON.stringify(app),
    [`app/${file}`]: text,
  };
  return committed(new Project(files, ["node"]), "dist");
}

function build(project: Project, secondsAgo = 0): void {
  project.write({ "core/dist/rate.js": project.read("core/src/rate.js") });
  const time = Date.now() / 1000 - secondsAgo;
  utimesSync(project.path("core/dist/rate.js"), time, time);
}

test.for(RUNNER_NAMES)("%s says when its tests load a stale build, and verify is an error", async (runner) => {
  const project = workspace(runner, "../../core");
  const server = await connect(project);
  expectMentions(await server.call("execute_tests"), "Not built yet: core", "(cd core && npm run build)");

  build(project, 60);
  const stale = await server.call("execute_tests");
  expect(stale.data.status).toBe("passed");
  expectMentions(stale, "core/dist", "core/src/rate.js", "(cd core && npm run build)");
  // Its tests may now be unaffected.
  expect((await server.call("verify")).data.status).toBe("error");
  expect((await runCli(project, "--no-record", "verify", "--new-only")).code).toBe(2);

  build(project);
  project.write({ "core/src/rate.test.txt": "", "core/README.md": "Not a source." });
  expect((await server.call("verify")).data.status).toBe("passed");
});

test("a file that pretest drops among the build output does not make the build fresh", async () => {
  const project = built({ pretest: "echo {} > dist/package.json", test: "mocha", build: BUILD });
  project.write({ "dist/rate.js": rate(20) });
  utimesSync(project.path("dist/rate.js"), 1, 1);
  expectMentions(await (await connect(project)).call("execute_tests"), "Stale build", "npm run build");
});

test("what the base's build writes outside its copy is built again", async () => {
  const project = new Project({ "../client/rate.js": "", "src/rate.js": rate(20), "dist/keep": "" }, ["node"]);
  const client = project.path("../client/rate.js");
  const scripts = { pretest: `cp src/rate.js ${client} && touch dist/stamp`, test: "mocha" };
  project.write({ "package.json": JSON.stringify({ scripts }), ...testFile("mocha", checksRate(client)) });
  committed(project, "dist");
  project.write({ "src/rate.js": rate(17) });
  const server = await connect(project);
  for (const _ of [1, 2]) expect((await server.call("verify")).data).toMatchObject({ status: "failed", new: 1 });
});

test("a stale build that no test loads is no fault", async () => {
  const project = workspace("mocha", "../../core/src/rate.js");
  build(project, 60);
  expect((await (await connect(project)).call("verify")).data.status).toBe("passed");
});
