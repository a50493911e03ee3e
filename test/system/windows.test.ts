// Windows' rules, tried on this system's files. None of these tests runs Windows itself.
import { chmodSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { claudeDesktopConfig } from "../../src/cli/init/claude-desktop.ts";
import { activated } from "../../src/project/python.ts";
import { Workspace } from "../../src/project/workspace.ts";
import { findOnPath } from "../../src/system/files.ts";
import { Project, runCli } from "../support/index.ts";
import { alterSystem, platform } from "./altered-system.ts";

function withPrograms(files: Record<string, string>): Project {
  const project = new Project(files, []);
  for (const file of Object.keys(files)) chmodSync(project.path(file), 0o755);
  return project;
}

test.for([
  ["npx", undefined, "first dir/npx.cmd"],
  ["poetry", undefined, "second/poetry.bat"],
  ["uv", undefined, "second/uv.exe"],
  ["uv", ".CMD;.EXE", "second/uv.cmd"],
  ["uv.cmd", undefined, "second/uv.cmd"],
  ["python3.12", undefined, "second/python3.12.exe"],
  ["git", ".JS;.EXE", undefined],
] as const)("%s with PATHEXT %s is %s", ([name, PATHEXT, expected]) => {
  const first = ["npx", "npx.cmd", "poetry", "git.js"].map((file) => `first dir/${file}`);
  const second = ["npx.exe", "poetry.bat", "uv.cmd", "uv.exe", "python3.12.exe"].map((file) => `second/${file}`);
  const project = withPrograms(Object.fromEntries([...first, ...second].map((file) => [file, ""])));
  const env = { Path: `"${project.path("first dir")}";;${project.path("second")}`, PATHEXT };
  expect(findOnPath(name, { platform: "win32", env })).toBe(expected && project.path(expected));
});

test("a checker that is a .cmd goes to cmd.exe with each argument quoted", async () => {
  const project = withPrograms({
    ".venv/Scripts/python.exe": "",
    ".venv/Scripts/ruff.cmd": "",
    "cmd.exe": `#!/bin/sh\nprintf '%s\\n' "$@" > received; echo '[]'\n`,
    "a & b %OS%.py": "",
  });
  Object.assign(project.env, { comspec: project.path("cmd.exe"), TEMP: project.scratch });
  alterSystem(project, platform("win32"));
  expect((await runCli(project, "lint", "a & b %OS%.py")).stdout).toMatch(/^passed/);
  const line = project.read("received").trim().split("\n").at(-1);
  expect(line).toContain(`""${project.path(".venv/Scripts/ruff.cmd")}" "check" `);
  // `%cd:~,%` is empty, and keeps cmd.exe from expanding the name that follows.
  expect(line).toContain(' "./a & b %%cd:~,%OS%%cd:~,%.py""');
});

test("a conda environment with python.exe at its top is activated", () => {
  const project = new Project({ "env/python.exe": "", "env/conda-meta/history": "" }, []);
  const python = { path: project.path("env/python.exe"), reason: "" };
  const { PATH = "" } = activated(python, project.root, new Workspace({ root: project.root }));
  const folders = ["", "/Library/mingw-w64/bin", "/Library/usr/bin", "/Library/bin", "/Scripts", "/bin"];
  expect(PATH).toBe([...folders.map((each) => project.path(`env${each}`)), process.env.PATH].join(delimiter));
});

// A link stands in for the short name.
test("a temporary folder with a short name, which only the native realpath expands, gets its long one", async () => {
  const server = `{command: /bin/sh, args: [-c, 'echo "$0" > received', "{{fixture}}"]}`;
  const assertion = `server: ${server}\nassert: {tool: any, expect: {not_error: true}}\n`;
  const project = new Project({ "one.yaml": assertion, "data/a": "", "runneradmin/.keep": "" }, []);
  project.env.TMPDIR = project.path("RUNNER~1");
  symlinkSync("runneradmin", project.env.TMPDIR);
  alterSystem(project, "fs.realpathSync = Object.assign((path) => path, { native: fs.realpathSync.native });");
  await runCli(project, "assert", "run", "--suite", "one.yaml", "--fixture", "data");
  expect(project.read("received")).toContain(project.path("runneradmin/assay-"));
});

test("a pattern that spells the root by its short name starts from the root", () => {
  const project = new Project({ "tests/test_it.py": "" }, []);
  const short = join(project.scratch, "PROJEC~1");
  symlinkSync(project.root, short);
  expect(new Workspace({ root: short }).relativePattern(join(short, "tests/**/*.py"))).toBe("tests/**/*.py");
});

const USUAL = "Roaming/Claude";
const PACKAGE = "Local/Packages/Claude_pzs8sxrjxfjjc";
const PACKAGED = `${PACKAGE}/LocalCache/Roaming/Claude`;

test.for([
  ["no package", ["Local/Packages/Other_1/LocalCache/Roaming/Claude/a"], USUAL],
  ["a package that has not run yet", [`${PACKAGE}/Settings/a`], PACKAGED],
  ["a package with its own folder", [`${PACKAGED}/a`, `${USUAL}/claude_desktop_config.json`], PACKAGED],
  ["a package that has only the earlier config", [`${PACKAGE}/a`, `${USUAL}/claude_desktop_config.json`], USUAL],
] as const)("Claude Desktop's config with %s", ([, files, folder]) => {
  const project = new Project(Object.fromEntries(files.map((file) => [file, ""])), []);
  const env = { APPDATA: project.path("Roaming"), LOCALAPPDATA: project.path("Local") };
  expect(claudeDesktopConfig({ platform: "win32", env })).toBe(project.path(`${folder}/claude_desktop_config.json`));
});
