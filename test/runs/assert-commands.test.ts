import { readdirSync } from "node:fs";
import { parseXml } from "@rgrove/parse-xml";
import { expect, test } from "vitest";
import { assay, echo, outcomes, SHOP, shop, suiteOf } from "../assertions/support.ts";
import { connect, expectMentions, runCli } from "../support/index.ts";

const SERVER = `node ${SHOP}`;
const traced = (name: string, tool: string) =>
  `name: ${name}\ntrace: [{tool: a}]\ntrajectory: [{type: presence, tools: [${tool}]}]\n`;

test("writes its reports, where a server's text stays text", async () => {
  const project = suiteOf({
    "a.yaml": `name: "a | <b>"\n${shop()}${echo('"```</failure>\\e[31m"', "x")}`,
    "b.yaml": traced("b", "a"),
    "c.yaml": `skip: true\n${echo("x")}`,
  });
  const run = await assay(
    project,
    "run",
    "--trials",
    "2",
    "--junit",
    "out/j.xml",
    "--markdown",
    "m.md",
    "--badge",
    "b.json",
  );
  expect(run).toMatchObject({ code: 1, stderr: "error: 2 assertion(s) failed\n" });
  expect(run.stdout).toContain("6 assertions, 2 passed, 2 failed, 2 skipped");
  expect(parseXml(project.read("out/j.xml")).root?.text).toContain("got: ```</failure>\n");
  expect(project.read("m.md")).toContain("| FAIL | a \\| \\<b\\> |");
  expect(project.read("m.md")).toContain("````\nexpected");
  expect(JSON.parse(project.read("b.json"))).toEqual({
    schemaVersion: 1,
    label: "mcp-assert",
    message: "2/6",
    color: "red",
  });
});

test("ci holds a run to its threshold and baseline, and a regression never overwrites that", async () => {
  const project = suiteOf({ "1.yaml": traced("twin", "a"), "2.yaml": traced("twin", "a") });
  expect((await assay(project, "ci", "--save-baseline", "base.json")).code).toBe(0);
  const saved = project.read("base.json");
  project.write({ "evals/1.yaml": traced("twin", "b") });
  expect((await assay(project, "ci")).stderr).toContain("pass rate 50% is below threshold 100%");
  const lenient = ["--threshold", "50", "--baseline", "base.json"];
  expect((await assay(project, "ci", ...lenient)).code).toBe(0);
  expect((await assay(project, "ci", ...lenient, "--fail-on-regression", "--save-baseline", "base.json")).code).toBe(1);
  expect(project.read("base.json")).toBe(saved);
  expect(Object.keys(await outcomes(project, "--baseline", "base.json"))).toEqual(["twin"]);
  project.write({ "evals/1.yaml": "name: [" });
  expect((await assay(project, "ci", ...lenient, "--save-baseline", "base.json")).code).toBe(1);
  expect(project.read("base.json")).toBe(saved);
});

test("snapshots are compared, and survive a server that does not start", async () => {
  const project = suiteOf({ "a.yaml": shop() + echo("hi") });
  expect((await assay(project, "snapshot")).code).toBe(1);
  expect((await assay(project, "snapshot", "--update")).code).toBe(0);
  const saved = project.read("evals/.snapshots.json");
  expect(JSON.parse(saved).snapshots).toMatchObject([
    { name: "a.yaml", tool: "echo", text: "hi", is_error: false, checksum: "8f434346648f6b96" },
  ]);
  expect((await assay(project, "snapshot")).code).toBe(0);
  expect((await assay(project, "snapshot", "--update", "--server", "no-such-server")).code).toBe(1);
  project.write({ "evals/a.yaml": shop() + echo("bye") });
  expect(await assay(project, "snapshot")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/was: hi\s+now: bye/),
  });
  expect(project.read("evals/.snapshots.json")).toBe(saved);
  project.write({ "evals/.snapshots.json": "<<<<<<< ours" });
  expect((await assay(project, "snapshot", "--update")).code).toBe(1);
  expect(project.read("evals/.snapshots.json")).toBe("<<<<<<< ours");
});

test("generate and init write stubs that load, and coverage counts those that are not skipped", async () => {
  const project = suiteOf({ "echo.yaml": echo("mine") });
  await assay(project, "generate", "--server", SERVER, "--output", "evals");
  expect(project.read("evals/echo.yaml")).toBe(echo("mine"));
  expect(await outcomes(project, "--server", SERVER, "--reuse-server")).toMatchObject({
    "count returns expected result": "PASS",
    "secrets returns expected result": "SKIP",
    "../write returns expected result": "SKIP",
  });
  await assay(project, "coverage", "--server", SERVER, "--coverage-json", "c.json");
  expect(JSON.parse(project.read("c.json"))).toMatchObject({
    total: 8,
    covered: 2,
    percentage: 25,
    uncovered_tools: ["../write", "die", "hang", "price", "restock", "secrets"],
  });
  expect((await assay(project, "init", "plain")).code).toBe(0);
  expect(readdirSync(project.path("plain"))).toEqual(["fixtures", "read_file.yaml"]);
  expect((await assay(project, "init", "full", "--server", SERVER)).code).toBe(0);
  expect(project.read("full/.snapshots.json")).toContain("TODO_SAY");
});

test.for([
  [["run", "--suite", "absent"], 1, "does not exist"],
  [["run", "--suite", "evals", "--trials", "0"], 2, "--trials"],
  [["run", "--suite", "evals", "--timeout", "30"], 2, "unit"],
  [["run", "--sweet", "evals"], 2, "unknown flag"],
  [["run", "--suite", "evals", "--fix"], 1, "not offered"],
  [["matrix"], 1, "does not offer matrix"],
  [["run", "--suite", "evals", "--filter", "zebra"], 1, 'no assertion has "zebra"'],
  [["run", "--suite", "evals", "--filter", "a", "--save-baseline", "b.json"], 2, "would drop"],
] as const)("refuses %j", async ([args, code, message]) => {
  const refused = await runCli(suiteOf({ "a.yaml": traced("a", "a") }), "assert", ...args);
  expect(refused).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
});

test("each command's help says what each of its flags means", async () => {
  const project = suiteOf({});
  const commands: string[] = (await runCli(project, "assert", "help")).stdout.match(/(?<=^ {2})\w+/gm) ?? [];
  const helps = await Promise.all(commands.map((command) => runCli(project, "assert", command, "--help")));
  const flags = helps.flatMap(({ stdout }) => stdout.match(/^ +--.*/gm) ?? []);
  expect(flags.length).toBeGreaterThan(100);
  expect(flags.filter((line) => !/--\S+ +\S/.test(line))).toEqual([]);
  expect(helps[commands.indexOf("run")]?.stdout).not.toContain("--fix ");
});

test("a suite is a runner for execute_tests and discover_tests", async () => {
  const project = suiteOf({
    "fixtures/data.yaml": "not: an assertion",
    "good.yaml": `${shop()}assert: {tool: count, expect: {file_unchanged: ["{{fixture}}/data.yaml"]}}`,
    "bad.yaml": `name: greets\n${shop()}${echo("hi", "hello")}`,
  });
  project.write({ "pyproject.toml": "", "tests/test_a.py": "", "other.yaml": "a: 1" });
  const server = await connect(project);
  expect((await server.call("discover_tests", { path: "evals" })).data).toMatchObject({ status: "ok", total: 2 });
  const reply = await server.call("execute_tests", { path: "evals" });
  expect(reply.data).toMatchObject({
    framework: "assertions",
    passed: 1,
    failures: [{ id: "evals/bad.yaml::greets", line: 3 }],
  });
  expectMentions(reply, "got: hi");
  expect((await server.call("execute_tests", { last_failed: true })).data).toMatchObject({ failed: 1, total: 1 });
  project.write({ "evals/typo.yaml": "asert: {}" });
  expectMentions(await server.call("execute_tests", { path: "evals", keywords: "good" }), 'Did you mean "assert"');
});
