// Windows' rules, tried on this system's files. None of these tests runs Windows itself.
import { chmodSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { Project, runCli } from "../support/index.ts";
import { alterSystem, platform } from "./altered-system.ts";

function withPrograms(files: Record<string, string>): Project {
  const project = new Project(files, []);
  for (const file of Object.keys(files)) chmodSync(project.path(file), 0o755);
  return project;
}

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
