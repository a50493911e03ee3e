import { readdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, inject, test } from "vitest";
import { programIn } from "../../scripts/toolchains.mjs";
import { connect, expectMentions, expectOmits, Project, runCli } from "../support/index.ts";

const RUFF = { "ruff.toml": '[lint]\nselect = ["F", "E"]\n' };
const notebook = (...cells: string[]) =>
  JSON.stringify({
    cells: cells.map((text) => ({
      cell_type: "code",
      execution_count: null,
      metadata: {},
      outputs: [],
      // As Jupyter saves it. ruff 0.9 counts these entries as lines.
      source: text.split(/(?<=\n)/),
    })),
    metadata: { language_info: { name: "python" } },
    nbformat: 4,
    nbformat_minor: 4,
  });

test("lists a few findings by file, locates notebook cells and writes nothing, whatever the environment says", async () => {
  const project = new Project({
    ...RUFF,
    "app.py": "import os\nx   = 1\n",
    "n.ipynb": notebook("a = 1", 'b = 2\nc: int = "x"\nprint(nope)'),
  });
  Object.assign(project.env, { RUFF_OUTPUT_FILE: "out.json", RUFF_OUTPUT_FORMAT: "github", RUFF_CACHE_DIR: "cache" });
  const before = readdirSync(project.root);
  const server = await connect(project, { args: ["--tools", "python"] });
  expect(server.tools.map(({ name }) => name)).toEqual(["ruff_check", "ruff_format", "ty_check"]);
  const lint = await server.call("ruff_check");
  expect(lint.data.output).toBe(
    "n.ipynb\n  cell 2:3:7 F821 Undefined name `nope`\napp.py\n  1:8 F401 `os` imported but unused [fix]",
  );
  expectMentions(await server.call("ruff_format"), "app.py is not formatted");
  expectMentions(await server.call("ty_check"), "cell 2:2:10 invalid-assignment", "cell 2:3:7 unresolved-reference");
  expect(readdirSync(project.root)).toEqual(before);
});

test("sums up many findings, puts what breaks first, and pages through a rule", async () => {
  const unused = Array.from({ length: 400 }, (_, n) => `import m${n}\n`).join("");
  const project = new Project({ ...RUFF, "a.py": unused, "b.py": unused, "y.py": "print(nope)\n", "z.py": "x = (\n" });
  const server = await connect(project);
  const reply = await server.call("ruff_check");
  expect(reply.data.total).toBe(802);
  expectMentions(reply, "Rules: F401 800", "Files: a.py 400, b.py 400", "syntax-error", "`nope`", "not shown");
  expect(reply.text.indexOf("`nope`")).toBeLessThan(reply.text.indexOf("`m0`"));
  const { data } = await server.call("details", { id: "F401" });
  expectMentions(await server.call("details", { id: "F401", page: data.pages }), "`m399`");
  expectOmits(await server.call("details", { id: "y.py" }), "F401");
  expectMentions(await server.call("ruff_check", { paths: ["src/**/*.py"] }), "matches no file");
});

test("checks 10,000 changed files of a sub-folder, and none beside it", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 10_000 }, (_, n) => [`sub/a_rather_long_module_name_${n}.py`, "import os\n"]),
  );
  const project = new Project({ ...RUFF, ...files, "beside.py": "import os\n" });
  project.run("git", "init", "-q");
  const server = await connect(project, { args: ["--root", "sub"] });
  expect((await server.call("ruff_check", { changed_only: true })).data).toMatchObject({
    status: "failed",
    total: 10_000,
  });
});

test("a damaged repository is an error, not an empty change", async () => {
  const project = new Project({ ...RUFF, "a.py": "import os\n" });
  project.run("git", "init", "-q");
  project.run("git", "add", "a.py");
  project.run("git", "commit", "-qm", "start");
  project.write({ ".git/index": "damaged" });
  const reply = await (await connect(project)).call("ruff_check", { changed_only: true });
  expect(reply.data.status).toBe("error");
  expectMentions(reply, "git");
});

test("python-mcp's settings apply, and Assay's twins win", async () => {
  const project = new Project(
    { ...RUFF, "a.py": "import os\n", "my tools/slow.js": "setTimeout(() => {}, 60_000);" },
    [],
  );
  const lint = async (env: Record<string, string>) => {
    Object.assign(project.env, env);
    return runCli(project, "lint");
  };
  const PATH = `${dirname(programIn(inject("toolchains").python, "ruff"))}:${project.env.PATH}`;
  const logged = await lint({ PATH, PYTHON_MCP_COMMAND_PREFIX: "", PYTHON_MCP_LOG_LEVEL: "debug" });
  expect(logged).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("F401"),
    stderr: expect.stringContaining("--no-fix"),
  });
  const slow = await lint({ ASSAY_COMMAND_PREFIX: `node "my tools/slow.js"`, PYTHON_MCP_COMMAND_TIMEOUT: "0.5" });
  expect(slow).toMatchObject({ code: 2, stdout: expect.stringContaining("time limit") });
  expect((await lint({ ASSAY_COMMAND_PREFIX: "touch made; env" })).stdout).toContain("without a shell");
  expect(project.has("made")).toBe(false);
});

test("a file that is not UTF-8 does not hide the others, and an excluded file is checked when named beside the root", async () => {
  const project = new Project({ "ruff.toml": 'exclude = ["gen"]\n', "a.py": "x  = 1\n", "gen/x.py": "print(nope)\n" });
  writeFileSync(project.path("latin.py"), Buffer.from("# caf\xe9\n", "latin1"));
  const server = await connect(project);
  expectMentions(await server.call("ruff_format"), "a.py is not formatted", "latin.py");
  expectMentions(await server.call("ruff_check", { paths: [".", "gen/x.py"] }), "`nope`");
  expectMentions(await server.call("ruff_check", { paths: ["ge*"] }), "no Python file");
});
