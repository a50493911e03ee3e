import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { connect, Project, source, startCli } from "../support/index.ts";
import { callByHand } from "../support/json-rpc.ts";
import { isRunning } from "../support/processes.ts";

// Every process ends by itself in the end, so a failing test leaks nothing for long.
const TREE = {
  "test_tree.py": source`
    import json, os, pathlib, signal, subprocess, time

    def start_children(unmarked=True):
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        sleep = ["/bin/sleep", "90"]
        pids = {
            "runner": os.getpid(),
            "child": subprocess.Popen(sleep).pid,
            "detached": subprocess.Popen(sleep, start_new_session=True).pid,
            "orphan": int(subprocess.check_output("sleep 90 >/dev/null 2>&1 & echo $!", shell=True, start_new_session=True)),
        }
        if unmarked:
            pids["detached with no environment"] = subprocess.Popen(sleep, start_new_session=True, env={}).pid
        pathlib.Path("pids.tmp").write_text(json.dumps(pids))
        os.rename("pids.tmp", "pids.json")

    def test_hangs():
        start_children()
        time.sleep(90)

    def test_leaks_at_once():
        start_children(unmarked=False)

    def test_leaks_later():
        start_children()
        time.sleep(2)  # only its parent gives the unmarked child away, so that must live to see a survey

    def test_quick():
        pass
  `,
};
const HANGS = { node_ids: ["test_tree.py::test_hangs"] };

/** Waits for the run's processes, calls `stop`, and checks that they end while a bystander does not. */
async function expectTreeToEnd(project: Project, stop: () => unknown): Promise<void> {
  await expect.poll(() => project.has("pids.json")).toBe(true);
  const pids: Record<string, number> = JSON.parse(project.read("pids.json"));
  const running = () => Object.entries(pids).flatMap(([name, pid]) => (isRunning(pid) ? [name] : []));
  // It looks like the run's own: the same command, folder and age.
  const bystander = spawn("/bin/sleep", ["90"], { cwd: project.root, env: project.env, stdio: "ignore" });
  onTestFinished(() => void bystander.kill());

  await stop();
  await expect.poll(running, { interval: 200 }).toEqual([]);
  expect(isRunning(Number(bystander.pid)), "the bystander").toBe(true);
}

test("cancelling a call ends its tree, and the server goes on", async () => {
  const project = new Project(TREE);
  const server = await connect(project);
  const cancel = new AbortController();
  const call = server.call("execute_tests", HANGS, { signal: cancel.signal });
  await expectTreeToEnd(project, async () => {
    cancel.abort();
    await expect(call).rejects.toThrow();
  });
  const next = await server.call("execute_tests", { keywords: "quick" });
  expect(next.data).toMatchObject({ status: "passed", passed: 1 });
});

test("a client that disconnects ends the tree and the server", async () => {
  const project = new Project(TREE);
  const server = startCli(project);
  callByHand(server, "execute_tests", HANGS);
  await expectTreeToEnd(project, () => server.stdin.end());
  await expect.poll(() => isRunning(Number(server.pid))).toBe(false);
});

test.for(["SIGTERM", "SIGKILL"] as const)("%s to the server ends the tree", async (signal) => {
  const project = new Project(TREE);
  const server = startCli(project);
  let progress = 0;
  server.stdout.on("data", () => progress++);
  callByHand(server, "execute_tests", HANGS, { progressToken: 1 });
  await expectTreeToEnd(project, async () => {
    // A server that is killed outright ends only the members that it has seen. It looks more often than it sends progress.
    const before = progress;
    if (signal === "SIGKILL") await expect.poll(() => progress).toBeGreaterThan(before + 2);
    server.kill(signal);
  });
  await expect.poll(() => isRunning(Number(server.pid))).toBe(false);
});

test("SIGINT to the command ends the tree, and is no success", async () => {
  const project = new Project(TREE);
  const command = startCli(project, "test", ...HANGS.node_ids);
  await expectTreeToEnd(project, () => command.kill("SIGINT"));
  await expect.poll(() => command.exitCode ?? command.signalCode).toBeTruthy();
});

test.for(["at_once", "later"])("what a passing test leaves behind ends with the run: %s", async (keywords) => {
  const project = new Project(TREE);
  const server = await connect(project);
  const call = server.call("execute_tests", { keywords });
  await expectTreeToEnd(project, async () => expect((await call).data.status).toBe("passed"));
});
