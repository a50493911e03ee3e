// Rewrites the recordings in test/unit/streams/ from the real runners: npm run test:record
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, inject, test } from "vitest";
import { programIn } from "../../scripts/toolchains.mjs";
import { executable, Project, runCli } from "../support/index.ts";
import { pythonOutput } from "../support/toolchains.ts";
import { alterSystem } from "../system/altered-system.ts";
import { type Recorded, ROOT, SCENARIOS } from "../unit/streams/projects.ts";

/** Copies a run's files out of its private folder just before that is removed. */
const KEEPING_FILES = `
  const remove = fs.rmSync;
  fs.rmSync = (path, ...rest) => {
    if (fs.existsSync(path + "/events")) for (const name of ["events", "output"]) fs.copyFileSync(path + "/" + name, "../" + name);
    return remove(path, ...rest);
  };`;

test.for(Object.entries(SCENARIOS))("%s", async ([name, { runner, files }]) => {
  const project = new Project(files, ["python", "node"]);
  alterSystem(project, KEEPING_FILES);
  const reply = JSON.parse((await runCli(project, "--no-record", "test", "--json")).stdout);
  expect(reply.framework).toBe(runner);

  const { python, node } = inject("toolchains");
  const places: [string, string][] = [
    [project.root, ROOT],
    [node, `${ROOT}/node_modules`],
    [python, `${ROOT}/.venv`],
    [pythonOutput(programIn(python, "python"), "import sys; print(sys.base_prefix)"), "/python"],
    [dirname(executable), "/assay/dist"],
  ];
  const read = (file: string) =>
    places.reduce((text, [from, to]) => text.replaceAll(from, to), project.read(`../${file}`));
  const events = read("events").trim().split("\n");
  const recorded: Omit<Recorded, "events"> = { exitCode: reply.exit_code, output: read("output").slice(-600) };
  writeFileSync(
    join(import.meta.dirname, `../unit/streams/${name}.jsonl`),
    [JSON.stringify(recorded), ...events, ""].join("\n"),
  );
});
