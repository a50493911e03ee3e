import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { executable, Project, runCli } from "../support/index.ts";

// A flag that takes a value ends in `=`.
const GLOBAL = "--root= --allow= --no-record";
const SUITE = "--path= --framework= --interpreter= --json";
const CHECK = "--paths= --changed-only --no-changed-only --with= --json";
const FLAGS = {
  serve: "--tools= --no-standby --max-wait= --timeout=",
  discover: `${SUITE} --pattern=`,
  test: `${SUITE} --node-ids= -m= --markers= -k= --keywords= --last-failed --no-last-failed --changed --changed-only
    --no-changed-only -x --failfast --no-failfast --maxfail= --verbosity= --show-capture --no-show-capture --timeout=
    --retries= --shard= -n= --workers= --args= --junit=`,
  merge: "--files= --verbosity= --show-capture --no-show-capture --json --junit=",
  coverage: `${SUITE} --changed-only --no-changed-only --base= --filter= --source= --exclude= --branch --no-branch
    --all --no-all --fail-under= --args= --compact --no-compact --html= --lcov=`,
  lint: CHECK,
  format: CHECK,
  types: `${CHECK} --level=`,
  verify: "--path= --base= --only= --interpreter= --timeout= --json --new-only",
  details: "--run= --id= --view= --page= --wait --no-wait --json",
  doctor: "--path= --json",
  init: "--print",
  "skill install": "--target= --force",
};

const ASSERT_SUITE = "--suite= --fixture= --server= --docker= --timeout= --jobs=";
const ASSERT_REPORTS = "--junit= --markdown= --badge= --baseline= --save-baseline= --reuse-server";
const ASSERT_FLAGS = {
  run: `${ASSERT_SUITE} ${ASSERT_REPORTS} --trials= --json`,
  ci: `${ASSERT_SUITE} ${ASSERT_REPORTS} --threshold= --fail-on-regression`,
  snapshot: `${ASSERT_SUITE} --update`,
  coverage: "--suite= --server= --fixture= --timeout= --coverage-json=",
  generate: "--server= --output= --fixture= --timeout= --overwrite --include-writes --transport= --headers=",
  init: "--server= --fixture= --timeout=",
  // An installed pytest plugin starts this one.
  engine: "--fixture= --server= --timeout=",
};

const COMMANDS = [
  ...Object.entries(FLAGS).map(([command, flags]) => [command, `${flags} ${GLOBAL}`] as const),
  ...Object.entries(ASSERT_FLAGS).map(([command, flags]) => [`assert ${command}`, flags] as const),
];

// The first unknown flag is refused by name, so all before the made-up one were known, and nothing has to run.
test.for(COMMANDS)("assay %s keeps its flags", async ([command, flags]) => {
  const words = flags.split(/\s+/).map((flag) => flag.replace(/=$/, flag.startsWith("--") ? "=1" : "1"));
  const { code, stdout, stderr } = await runCli(new Project({}, []), ...command.split(" "), ...words, "--made-up");
  expect(stdout + stderr).toMatch(/unknown (option|flag) '?--made-up/i);
  expect(code).toBe(2);
});

test("help lists the commands, and the version is the package's", async () => {
  const project = new Project({}, []);
  const { stdout } = await runCli(project, "--help");
  for (const command of [...Object.keys(FLAGS), "assert"]) expect(stdout).toContain(`\n  ${command.split(" ")[0]} `);
  const { version } = createRequire(import.meta.url)("assay-mcp/package.json");
  for (const words of [["--version"], ["-V"], ["assert", "version"]]) {
    expect(await runCli(project, ...words)).toMatchObject({ code: 0, stdout: expect.stringContaining(version) });
  }
});

test.for(["claude-code", "claude-desktop", "cursor", "vscode", "codex", "gemini", "opencode"])(
  "init knows %s",
  async (client) => {
    const ended = await runCli(new Project({}, []), "init", client, "--print");
    expect(ended).toMatchObject({ code: 0, stdout: expect.stringContaining('"serve"') });
  },
);

test.for(["ASSAY", "PYTHON_MCP"])("the %s_ variables apply", async (prefix) => {
  const project = new Project({ "inner/a.py": "", "inner/slow.js": "setTimeout(() => {}, 30_000);" }, []);
  Object.assign(project.env, {
    [`${prefix}_PROJECT_DIR`]: project.path("inner"),
    [`${prefix}_COMMAND_PREFIX`]: `"${process.execPath}" slow.js`,
    [`${prefix}_COMMAND_TIMEOUT`]: "0.3",
    [`${prefix}_LOG_LEVEL`]: "DEBUG",
  });
  const { code, stdout, stderr } = await runCli(project, "lint", "a.py");
  expect({ code, stdout }).toEqual({ code: 2, stdout: expect.stringContaining("time limit") });
  expect(stderr).toContain("slow.js");
});

test("the package keeps its executable and its exports", async () => {
  const path = createRequire(import.meta.url).resolve("assay-mcp/package.json");
  const { bin, exports } = JSON.parse(readFileSync(path, "utf8"));
  const inPackage = (file: string): string => join(dirname(path), file);
  // `assay init` has written this path into clients' configs.
  expect([inPackage(bin.assay), existsSync(executable)]).toEqual([inPackage("dist/assay.js"), true]);

  const helper = await import(inPackage(exports["./vitest"].default));
  const types = readFileSync(inPackage(exports["./vitest"].types), "utf8");
  for (const name of ["describeMcpSuite", "runMcpAssert", "findBinary", "McpAssertError"]) {
    expect(helper[name], name).toBeTypeOf("function");
    expect(types).toMatch(new RegExp(`export declare \\w+ ${name}\\b`));
  }
  for (const name of ["McpAssertOptions", "McpAssertResult"])
    expect(types).toMatch(new RegExp(`export \\w+ ${name}\\b`));
});
