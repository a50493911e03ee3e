// Temporary folders can hold a copy of .env, so they go however Assay ends.
import { once } from "node:events";
import { chownSync, existsSync, mkdirSync, readdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Project, runCli, source, startCli } from "../support/index.ts";
import { isRunning } from "../support/processes.ts";
import { committed } from "../support/repository.ts";
import { alterSystem, refusingToStart } from "./altered-system.ts";

const HANGS_AT_BASE = source`
  import os, pathlib, time

  def test_it():
      os.makedirs("locked/inner")
      os.chmod("locked", 0o500)
      pathlib.Path(os.environ["MARK"] + ".tmp").write_text(f"{os.getpid()}\n{os.getcwd()}")
      os.rename(os.environ["MARK"] + ".tmp", os.environ["MARK"])
      time.sleep(60)
`;

function withOwnTemporaryFolder(project: Project, name = "tmp") {
  const temporary = join(project.scratch, name);
  mkdirSync(temporary);
  project.env.TMPDIR = temporary;
  return { temporary, folders: () => readdirSync(temporary).filter((each) => each.startsWith("assay-")) };
}

/** Starts `verify`, and returns once a test runs in the copy of the base. */
async function verifyingInCopy(project: Project) {
  project.write({ "test_it.py": HANGS_AT_BASE, ".env": "TOKEN=secret\n" });
  committed(project, ".env").write({ "test_it.py": "def test_it(): assert False\n" });
  project.env.MARK = project.path("mark.log");
  const assay = startCli(project, "verify", "--only", "tests");
  await expect.poll(() => project.has("mark.log")).toBe(true);
  const [, pid, copy = ""] = /^(\d+)\n(.*)$/s.exec(project.read("mark.log")) ?? [];
  expect(existsSync(join(copy, ".env"))).toBe(true);
  return { assay, runner: Number(pid) };
}

test("a SIGKILL of Assay removes the copy of the base, and nothing that it links to", async () => {
  const project = new Project({ "../a/kept": "" });
  const { folders } = withOwnTemporaryFolder(project, "a $b 'c' *");
  const { assay, runner } = await verifyingInCopy(project);
  assay.kill("SIGKILL");
  await expect.poll(folders).toEqual([]);
  expect(isRunning(runner)).toBe(false);
  expect([".env", ".venv/pyvenv.cfg", "../a/kept"].filter((file) => !project.has(file))).toEqual([]);
});

test("a SIGKILL of assay assert removes the copy of the fixture", async () => {
  const server = `{command: /bin/sh, args: [-c, "touch started; exec sleep 60"]}`;
  const files = { "one.yaml": `server: ${server}\nassert: {tool: any, expect: {not_error: true}}\n`, "data/.env": "" };
  const project = new Project(files, []);
  const { folders } = withOwnTemporaryFolder(project);
  const assay = startCli(project, "assert", "run", "--suite", "one.yaml", "--fixture", "data");
  await expect.poll(() => project.has("started")).toBe(true);
  expect(folders()).toHaveLength(1);
  assay.kill("SIGKILL");
  await expect.poll(folders).toEqual([]);
});

test("with no watchdog, the next start removes the folders of a dead Assay and no others", async () => {
  const project = new Project();
  const { temporary, folders } = withOwnTemporaryFolder(project);
  alterSystem(project, refusingToStart(/\/sh$/));
  const { assay, runner } = await verifyingInCopy(project);
  onTestFinished(() => void (isRunning(runner) && process.kill(runner, "SIGKILL")));
  const own = folders();
  await runCli(project, "--version");
  expect(folders(), "while its owner lives").toEqual(own);

  assay.kill("SIGKILL");
  await once(assay, "exit");
  process.kill(runner, "SIGKILL");
  expect(folders()).toEqual(own);
  const named = (ending: string): string => `${own[0]?.slice(0, -6)}${ending}`;
  const [link, foreign] = [named("link00"), named("user00")];
  const [elsewhere, abandoned] = ["recent", "oldone"].map((ending) => `assay-00000000-${assay.pid}-${ending}`);
  const kept = ["assay-notes", "assay-abc123", String(elsewhere), ...(process.getuid?.() === 0 ? [foreign] : [])];
  for (const name of [...kept, String(abandoned)]) mkdirSync(join(temporary, name));
  if (kept.includes(foreign)) chownSync(join(temporary, foreign), 12345, 12345);
  for (const name of ["assay-notes", "assay-abc123", String(abandoned)]) utimesSync(join(temporary, name), 0, 0);
  symlinkSync(project.root, join(temporary, link));

  await runCli(project, "--version");
  expect(folders().sort()).toEqual([...kept, link].sort());
  expect(project.has(".env")).toBe(true);
});
