// Windows' rules, tried on this system's files. None of these tests runs Windows itself.

import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test, vi } from "vitest";
import { claudeDesktopConfig } from "../../src/cli/init/claude-desktop.ts";
import { Project as Index } from "../../src/project/project.ts";
import { activated } from "../../src/project/python.ts";
import { indexOf } from "../support/in-process.ts";
import { Project } from "../support/project.ts";

/** The library that looks for programs settles on a platform as it loads. */
const { findOnPath } = await vi.hoisted(async () => {
  const { platform } = process;
  Object.defineProperty(process, "platform", { value: "win32" });
  return import("../../src/system/environment.ts").finally(() =>
    Object.defineProperty(process, "platform", { value: platform }),
  );
});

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
  const project = new Project(Object.fromEntries([...first, ...second].map((file) => [file, ""])), []);
  const env = { PATH: [`"${project.path("first dir")}"`, "", project.path("second")].join(delimiter), PATHEXT };
  expect(findOnPath(name, env)).toBe(expected && project.path(expected));
});

test("a conda environment with python.exe at its top is activated", () => {
  const project = new Project({ "env/python.exe": "", "env/conda-meta/history": "" }, []);
  const python = { path: project.path("env/python.exe"), reason: "" };
  const { PATH = "" } = activated(python, indexOf(project).folder(project.root));
  const folders = ["", "/Library/mingw-w64/bin", "/Library/usr/bin", "/Library/bin", "/Scripts", "/bin"];
  expect(PATH).toBe([...folders.map((each) => project.path(`env${each}`)), project.env.PATH].join(delimiter));
});

test("a pattern that spells the root by its short name starts from the root", () => {
  const project = new Project({ "tests/test_it.py": "" }, []);
  const short = join(project.scratch, "PROJEC~1");
  symlinkSync(project.root, short);
  expect(new Index({ root: short, env: {} }).relativePattern(join(short, "tests/**/*.py"))).toBe("tests/**/*.py");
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
