// Python trusts cached bytecode when the source has the same size and the same whole-second time.
import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { connect, Project, source } from "../support/index.ts";

const FILES = {
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "imported.py": "VALUE = 1\n",
  "spawned.py": "VALUE = 1\n",
  "test_own.py": "VALUE = 1\ndef test_own(): assert VALUE < 2\n",
  "test_others.py": source`
    import subprocess, sys
    import imported

    def test_imported():
        assert imported.VALUE < 2

    def test_spawned():
        subprocess.run([sys.executable, "-c", "import spawned; assert spawned.VALUE < 2"], check=True)
  `,
};

test.for(["Assay", "pytest"])("a same-size edit within a second of a run by %s is seen", async (first) => {
  const project = new Project(FILES);
  const edited = ["imported.py", "spawned.py", "test_own.py"];
  // Fixing the times makes the race certain however slow the machine is.
  const second = Math.floor(Date.now() / 1000);
  const stamp = (time: number) => {
    for (const file of edited) utimesSync(project.path(file), time, time);
  };
  const server = await connect(project);

  stamp(second + 0.1);
  if (first === "Assay")
    expect((await server.call("execute_tests")).data).toMatchObject({ status: "passed", total: 3 });
  else project.run(project.path(".venv/bin/python"), "-m", "pytest");

  for (const file of edited) project.write({ [file]: project.read(file).replace("VALUE = 1", "VALUE = 2") });
  stamp(second + 0.9);
  const { data } = await server.call("execute_tests");
  expect(data.failures?.map(({ id }) => id).sort()).toEqual([
    "test_others.py::test_imported",
    "test_others.py::test_spawned",
    "test_own.py::test_own",
  ]);
});
