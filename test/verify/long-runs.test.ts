import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect, expectMentions, Project, type Reply, runCli, type Server, source } from "../support/index.ts";
import { isRunning } from "../support/processes.ts";
import { committed } from "../support/repository.ts";

const GATED = source`
  import os, time
  def test_early(): raise ValueError("early bird")
  def test_gated():
      open(f"started/{os.getpid()}", "w").close()
      while not os.path.exists(os.environ["GATE"]): time.sleep(0.02)
`;

function gated(): Project {
  const project = new Project({ "pytest.ini": "[pytest]\n", "test_gate.py": GATED, "started/.keep": "" });
  project.env.GATE = join(project.scratch, "gate");
  return project;
}
const open = (project: Project) => project.write({ "../gate": "" });
const started = (project: Project) => readdirSync(project.path("started")).map(Number).filter(Boolean);

async function collect(server: Server, run?: string): Promise<Reply> {
  const reply = await server.call("details", { run, wait: true });
  return reply.data.status === "running" ? collect(server, run) : reply;
}

test("a long call gives its failures so far, outlives a cancelled wait, and is collected under its id", async () => {
  const project = gated();
  const server = await connect(project, { args: ["--max-wait", "0.5"] });
  const { data } = await server.call("execute_tests");
  expect(data.status).toBe("running");
  await expect
    .poll(async () => (await server.call("details", { wait: true })).data)
    .toMatchObject({ status: "running", failed: 1, run: data.run });
  expectMentions(await server.call("details"), "early bird", "wait: true");
  expectMentions(await server.call("details", { id: "test_gate.py::test_early" }), "Still running", "early bird");
  await expect(server.call("details", { wait: true }, { signal: AbortSignal.timeout(50) })).rejects.toThrow();
  open(project);
  const expected = { status: "failed", passed: 1, failed: 1, run: data.run };
  expect((await collect(server)).data).toMatchObject(expected);
  expect((await collect(server, data.run)).data).toMatchObject(expected);
});

test("--timeout ends a background call, and so does the server's end", async () => {
  const project = gated();
  const server = await connect(project, { args: ["--max-wait", "0.2", "--timeout", "2"] });
  expect((await server.call("verify")).data).toMatchObject({ status: "running", tests: { status: "running" } });
  expect((await collect(server)).data.status).toBe("timeout");
  const before = started(project).length;
  await server.call("execute_tests", { timeout: 100 });
  await expect.poll(() => started(project).length).toBe(before + 1);
  await server.client.close();
  await expect.poll(() => started(project).filter(isRunning)).toEqual([]);
  expect(await runCli(project, "serve", "--max-wait", "soon")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--max-wait"),
  });
});

test("twenty overlapping calls, half of them cancelled, leave right answers and nothing else", async () => {
  const project = committed(gated(), "started/[0-9]*");
  project.write({ "test_added.py": "def test_added(): assert 0\n" });
  project.env.TMPDIR = join(project.scratch, "tmp");
  mkdirSync(project.env.TMPDIR);
  const server = await connect(project, { args: ["--max-wait", "100", "--no-standby"] });
  const controllers = Array.from({ length: 20 }, () => new AbortController());
  const calls = controllers.map(({ signal }, n) =>
    server.call(n % 4 < 2 ? "verify" : "execute_tests", {}, { signal }).then(
      ({ data }) => data,
      () => "cancelled",
    ),
  );
  // Some are cancelled as they start, and some in mid-test.
  for (const n of [1, 3, 5, 7]) controllers[n]?.abort();
  await expect.poll(() => started(project).length, { timeout: 90_000 }).toBeGreaterThanOrEqual(16);
  for (const n of [9, 11, 13, 15, 17, 19]) controllers[n]?.abort();
  open(project);
  const right = [
    { new: 1, old: 1, tests: { failed: 2, passed: 1 } },
    "cancelled",
    { failed: 2, passed: 1 },
    "cancelled",
  ];
  expect(await Promise.all(calls)).toMatchObject(calls.map((_, n) => right[n % 4]));
  await expect
    .poll(() => readdirSync(join(project.scratch, "tmp")).filter((name) => name.startsWith("assay-")))
    .toEqual([]);
  await expect.poll(() => project.run("ps", "-A", "-o", "ppid=").split("\n").map(Number)).not.toContain(server.pid);
  expect(started(project).filter(isRunning)).toEqual([]);
});
