// Files that the released build wrote or read are still honoured, in every part.
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { connect, Project, runCli, source } from "../support/index.ts";

const STORED = join(import.meta.dirname, "stored");
const stored = (file: string): string => readFileSync(join(STORED, file), "utf8");

function withStoredFiles(...linked: "servers"[]): Project {
  const project = new Project({}, linked);
  cpSync(STORED, project.root, { recursive: true });
  cpSync(join(import.meta.dirname, "notes-server.mjs"), project.path("notes-server.mjs"));
  return project;
}

const TOOLS = ["count", "echo", "erase", "locked"];
const nameOf = (tool: string): string => `${tool} returns expected result`;
const assert = (project: Project, command: string, ...flags: string[]) =>
  runCli(project, "assert", command, "--suite", "evals", ...flags);

test("generated assertions pass, fail and skip as they did, from the command and as tests", async () => {
  const project = withStoredFiles();
  const { code, stdout } = await assert(project, "run", "--json");
  const timed = { duration_ms: expect.any(Number), trial: 1 };
  expect(JSON.parse(stdout)).toMatchObject([
    { name: nameOf("count"), status: "PASS", ...timed },
    { name: nameOf("echo"), status: "PASS", ...timed },
    { name: nameOf("erase"), status: "SKIP" },
    { name: nameOf("locked"), status: "FAIL", detail: expect.stringContaining("locked «{}»"), ...timed },
  ]);
  expect(code).toBe(1);
  const { data } = await (await connect(project)).call("execute_tests", { path: "evals" });
  expect(data).toMatchObject({ status: "failed", framework: "assertions", passed: 2, failed: 1, skipped: 1 });
});

test("the template's fixture, arguments and expectations apply", async () => {
  const project = withStoredFiles("servers");
  // The template's own command would download this server.
  const server = "node node_modules/@modelcontextprotocol/server-filesystem/dist/index.js {{fixture}}";
  const run = () =>
    runCli(project, "assert", "run", "--suite", "template", "--fixture", "template/fixtures", "--server", server);
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining("read_text_file gives the greeting") });
  project.write({ "template/fixtures/hello.txt": "Goodbye" });
  expect(await run()).toMatchObject({ code: 1, stdout: expect.stringContaining("Hello, world!") });
});

test("each snapshot matches the same answer, and tells another text or error flag", async () => {
  const project = withStoredFiles();
  const same = await assert(project, "snapshot", "--update");
  expect(same).toMatchObject({ code: 0, stdout: expect.stringContaining("0 new, 0 changed, 4 matching") });
  expect(project.read("evals/.snapshots.json")).toBe(stored("evals/.snapshots.json"));

  project.env.NOTES_CHANGED = "1";
  const { code, stdout } = await assert(project, "snapshot");
  expect(code).toBe(1);
  for (const tool of TOOLS) expect(stdout).toMatch(new RegExp(`CHANGED ${nameOf(tool)}\\s+was: ${tool} «`));
});

test("a baseline's passes can regress, and its failure and its skip cannot", async () => {
  const project = withStoredFiles();
  const compare = () => assert(project, "ci", "--baseline", "baseline.json", "--fail-on-regression", "--threshold=0");
  expect((await compare()).code).toBe(0);

  project.env.NOTES_CHANGED = "1";
  const { code, stdout } = await compare();
  expect(stdout.match(/(?<=^Regression: )\w+/gm)).toEqual(["count", "echo"]);
  expect(code).toBe(1);
});

test("shard results merge into the same run, with what only details and JUnit show", async () => {
  const project = withStoredFiles();
  const flags = ["--json", "--verbosity", "2", "--junit", "report.xml"];
  const { code, stdout } = await runCli(project, "merge", "shard-1.json", "shard-2.json", ...flags);
  expect(JSON.parse(stdout)).toMatchObject({ ...JSON.parse(stored("merged.json")), run: expect.any(String) });
  expect(code).toBe(1);
  expect(project.read("report.xml").match(/<testcase /g)).toHaveLength(7);

  const details = async (...words: string[]) => (await runCli(project, "details", ...words)).stdout;
  expect(await details("--view", "warnings")).toMatch(/UserWarning: prices are old\s+test_till\.py:10/);
  expect(await details("--view", "slowest")).toMatch(/test_receipt.*test_drawer.*test_skipped/s);
  expect(await details("test_till.py::test_unknown")).toContain("return price(table, item)");
  expect(await runCli(project, "merge", "shard-2.json")).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/1\/2/),
  });
});

test("an untouched copy of the skill is replaced without --force, and an edited one is not", async () => {
  const path = ".agents/skills/assay/SKILL.md";
  const project = new Project({ [path]: stored("SKILL.md") }, []);
  expect((await runCli(project, "skill", "install")).code).toBe(0);
  project.write({ [path]: stored("SKILL.md").replace("After an edit", "Always") });
  expect((await runCli(project, "skill", "install", "python-mcp")).code).toBe(2);
});

/** Each runner's test passes only with the variables, and takes long if it is asked to. */
const BOTH_LANGUAGES = {
  "test_shop.py": source`
    import os, sys, time

    def test_settings():
        time.sleep(30 * os.path.exists("slow"))
        assert [os.environ["SHOP_" + name] for name in ("NAME", "TILLS", "OPEN")] == ["café", "2", "true"]
        assert sys.prefix.endswith("shop")
  `,
  "shop.test.js": source`
    require("node:test")("settings", async () => {
      if (require("node:fs").existsSync("slow")) await require("node:timers/promises").setTimeout(30_000);
      const { SHOP_NAME, SHOP_TILLS, SHOP_OPEN } = process.env;
      require("node:assert").deepEqual([SHOP_NAME, SHOP_TILLS, SHOP_OPEN], ["café", "2", "true"]);
    });
  `,
};

test.for([
  ["pyproject.toml", "pytest", ["mypy", "ruff_check"], { "package.json": '{ "scripts": { "test": "node --test" } }' }],
  ["package.json", "node:test", ["ruff_format", "ty_check"], {}],
] as const)("every setting in %s applies", async ([file, framework, checkers, others]) => {
  const settings = stored(`settings/${file}`);
  const project = new Project({ ...BOTH_LANGUAGES, ...others, [file]: settings }, []);
  mkdirSync(project.path("envs"));
  symlinkSync(inject("toolchains").python, project.path("envs/shop"));
  const json = async (command: string) => JSON.parse((await runCli(project, command, "--json")).stdout);

  const { tests, checks } = await json("verify");
  expect(tests).toMatchObject({ status: "passed", framework, total: 1 });
  expect(checks.map(({ tool }: { tool: string }) => tool).sort()).toEqual(checkers);
  // Only the environment that the setting names has the checkers.
  expect(checks).not.toContainEqual(expect.objectContaining({ status: "error" }));

  project.write({ [file]: settings.replace("900", "0.2"), slow: "" });
  expect((await json("test")).status).toBe("timeout");
});
