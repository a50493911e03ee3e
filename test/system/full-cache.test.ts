import { expect, test } from "vitest";
import { Project, runCli } from "../support/index.ts";
import { alterSystem } from "./altered-system.ts";

const FULL_DISK = `
  const real = fs.openSync, probe = fs.writeFileSync;
  const refuse = (path) => { if (/cache.*partial$/.test(path)) throw failure("write", "ENOSPC"); };
  fs.openSync = (path, ...rest) => (refuse(path), real(path, ...rest));
  fs.writeFileSync = (path, ...rest) => (refuse(path), probe(path, ...rest));`;

test("last_failed never reruns the list from before a run that could not be stored", async () => {
  const tests = (a: boolean) => ({ "test_a.py": `def test_a(): assert ${+a}\ndef test_b(): assert ${+!a}\n` });
  const project = new Project(tests(false));
  expect((await runCli(project, "test")).code).toBe(1);

  project.write(tests(true));
  alterSystem(project, FULL_DISK);
  expect((await runCli(project, "test")).stdout).toContain("test_a.py::test_b");
  expect(await runCli(project, "test", "--last-failed")).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("cannot be written"),
  });

  alterSystem(project);
  expect(await runCli(project, "test", "--last-failed")).toMatchObject({
    code: 5,
    stdout: expect.stringContaining("No run is on record"),
  });
});
