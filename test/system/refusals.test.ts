// Whatever the system refuses, Assay answers and exits.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect, executable, expectMentions, Project, runCli, source, startCli } from "../support/index.ts";
import { callByHand } from "../support/json-rpc.ts";
import { isRunning } from "../support/processes.ts";
import { committed } from "../support/repository.ts";
import {
  alterSystem,
  MACOS_SANDBOX,
  noRoomFor,
  REFUSING_SIGNALS,
  refusingToRead,
  refusingToRemove,
  refusingToStart,
} from "./altered-system.ts";

const FILES = {
  "unused.py": "import os\n",
  "test_it.py": source`
    import os, pathlib, signal, subprocess, time

    def start_child():
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen(["/bin/sleep", "60"])
        pathlib.Path("pids.tmp").write_text(f"{os.getpid()} {child.pid}")
        os.rename("pids.tmp", "pids")

    def test_hangs():
        start_child()
        time.sleep(60)

    def test_leaks():
        start_child()

    def test_quick():
        pass
  `,
};
const pidsIn = (project: Project): number[] => project.read("pids").split(" ").map(Number);

const NO_PROCESS_LIST = [
  ["/bin/ps", MACOS_SANDBOX],
  ["/proc", [refusingToRead(/^\/proc/)]],
] as const;

test.for(NO_PROCESS_LIST)("with %s refused, commands answer and a run's process group ends", async ([, changes]) => {
  const project = new Project(FILES);
  alterSystem(project, ...changes);
  expect(await runCli(project, "lint", "unused.py")).toEqual({
    code: 1,
    stdout: expect.stringContaining("F401"),
    stderr: "",
  });
  expect((await runCli(project, "test", "-k", "leaks")).code).toBe(0);
  expect(pidsIn(project).filter(isRunning)).toEqual([]);

  const stopped = await runCli(project, "test", "-k", "hangs", "--timeout", "5");
  expect(stopped).toMatchObject({ code: 2, stdout: expect.stringMatching(/^timeout.*test_it\.py:11/s) });
  expect(pidsIn(project).filter(isRunning)).toEqual([]);
});

test.for(["disconnect", "SIGKILL"])("with /bin/ps refused, a %s ends the server and its run", async (how) => {
  const project = new Project(FILES);
  alterSystem(project, ...MACOS_SANDBOX);
  const server = startCli(project);
  callByHand(server, "execute_tests", { keywords: "hangs" });
  await expect.poll(() => project.has("pids")).toBe(true);
  if (how === "SIGKILL") server.kill(how);
  else server.stdin.end();
  await expect.poll(() => [Number(server.pid), ...pidsIn(project)].filter(isRunning)).toEqual([]);
});

test("with signals refused, a timeout is answered at once and names what is left", async () => {
  const project = new Project(FILES);
  alterSystem(project, REFUSING_SIGNALS);
  const { code, stdout, stderr } = await runCli(project, "test", "-k", "hangs", "--timeout", "5");
  const left = pidsIn(project).filter(isRunning);
  onTestFinished(() => {
    for (const pid of left) process.kill(pid, "SIGKILL");
  });
  expect({ code, left: left.length }).toEqual({ code: 2, left: 2 });
  expect(stdout).toMatch(/^timeout.*test_hangs/s);
  expect(stderr).toContain("refused to end");
  expect(stderr.match(/\d+/g)?.map(Number).sort()).toEqual(left.sort());
});

test("with the shell refused, runs go on without a watchdog", async () => {
  const project = new Project(FILES);
  alterSystem(project, refusingToStart(/\/sh$/));
  expect(await runCli(project, "test", "-k", "leaks")).toMatchObject({ code: 0, stderr: "" });
  expect(pidsIn(project).filter(isRunning)).toEqual([]);
});

test("with every program refused, each reply says which could not start", async () => {
  const assertion = "server: {command: node}\nassert: {tool: any, expect: {not_error: true}}\n";
  const project = committed(new Project({ ...FILES, "evals/one.yaml": assertion }));
  alterSystem(project, refusingToStart(/./));
  const server = await connect(project);
  const why = "spawn EPERM (the system does not permit it)";
  for (const [tool, what] of [
    ["execute_tests", "pytest could not be started"],
    ["ruff_check", "ruff could not be started"],
    ["verify", "pytest could not be started"],
  ] as const) {
    const reply = await server.call(tool);
    expect(reply.data.status).toBe("error");
    expectMentions(reply, `${what}: ${why}`);
  }
  expect(await runCli(project, "assert", "run", "--suite", "evals")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`the server could not be started: ${why}`),
  });
});

test.for(["test", "lint", "verify"])("%s says that the temporary folder cannot be written", async (command) => {
  const project = committed(new Project(FILES));
  project.env.TMPDIR = project.path("unused.py");
  expect(await runCli(project, command)).toEqual({
    code: 2,
    stdout: expect.stringMatching(/^error.*The temporary folder .*unused\.py cannot be written \(ENOTDIR.*TMPDIR/s),
    stderr: "",
  });
});

/** Files can be made but take no bytes, as on a full disk. */
function runWithoutRoom(project: Project, ...args: string[]) {
  const words = ["-c", 'ulimit -f 0; exec "$@"', "sh", process.execPath, executable, ...args];
  return spawnSync("/bin/sh", words, { cwd: project.root, env: project.env, encoding: "utf8", timeout: 60_000 });
}

test("output that a full disk has lost is no pass, and an older run does not stand in for that one", async () => {
  const project = new Project(FILES);
  expect((await runCli(project, "test", "-k", "quick")).code).toBe(0);
  // It reports a finding, and takes no notice that the report is lost.
  project.write({ "careless.sh": "trap '' XFSZ; echo 'unused.py:1: error: bad  [syntax]'; exit 0\n" });
  project.env.ASSAY_COMMAND_PREFIX = "/bin/sh careless.sh";
  for (const args of [
    ["types", "--with", "mypy"],
    ["test", "-k", "quick"],
  ]) {
    expect(runWithoutRoom(project, ...args)).toMatchObject({
      status: 2,
      stdout: expect.stringMatching(/^error.*cannot be written \(EFBIG.*Make room/s),
    });
  }
  expect(await runCli(project, "details")).toMatchObject({ code: 2, stdout: expect.stringMatching(/^error/) });
});

test("an ignored file that finds no room in the base's copy does not make a new failure old", async () => {
  const reads = (name: string) => `def test_it():\n    assert __import__("os").path.exists("${name}")\n`;
  const project = committed(new Project({ "test_it.py": reads("big.bin"), "big.bin": "" }), "big.bin");
  project.write({ "test_it.py": reads("other.bin") });
  alterSystem(project, noRoomFor(/big\.bin$/));
  const { code, stdout } = await runCli(project, "verify", "--only", "tests", "--new-only", "--json");
  expect(JSON.parse(stdout).tests.failures).toMatchObject([{ since: "unknown" }]);
  expect(code).toBe(1);
});

test("a temporary folder that cannot be removed costs no answer, and is named", async () => {
  const project = new Project({ ...FILES, "../tmp/.keep": "" });
  project.env.TMPDIR = join(project.scratch, "tmp");
  alterSystem(project, refusingToRemove(/assay-[\w-]+$/));
  const { code, stdout, stderr } = await runCli(project, "lint", "unused.py");
  expect({ code, stdout }).toEqual({ code: 1, stdout: expect.stringContaining("F401") });
  const left = readdirSync(project.env.TMPDIR).find((name) => name.startsWith("assay-"));
  expect(stderr).toContain(`${left} could not be removed`);
});

const UNWRITABLE = ["/dev/null/cache", ...(process.platform === "linux" ? ["/proc/no-cache"] : [])];

test.for(UNWRITABLE)("tests and type checkers work with the cache at %s", async (cache) => {
  const typed = {
    "mypy.ini": "[mypy]\n",
    "a.py": "a: int = ''\n",
    "tsconfig.json": "{}",
    "a.ts": "let a: number = '';",
  };
  const project = new Project({ ...typed, "test_it.py": "def test_it(): pass\n" }, ["python", "checkers"]);
  project.env.XDG_CACHE_HOME = cache;
  expect((await runCli(project, "test", "--changed")).stdout).toMatch(/^passed: 1 passed/);
  expect(await runCli(project, "types")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^failed: 2 findings/),
  });
  expect((await runCli(project, "doctor")).stdout).toContain("Set XDG_CACHE_HOME");
});

test("a cache that can no longer be written speaks for no later run", async () => {
  const project = new Project({ "test_it.py": "def test_it(): pass\n" });
  const { run } = JSON.parse((await runCli(project, "test", "--json")).stdout);
  expect((await runCli(project, "test", "--changed")).stdout).toMatch(/^passed: 1 unaffected/);
  alterSystem(project, noRoomFor(/\/cache\//));
  expect((await runCli(project, "test", "--changed")).stdout).toMatch(/^passed: 1 passed/);
  expect(await runCli(project, "details")).toMatchObject({ code: 2, stdout: expect.stringContaining("ENOSPC") });
  expect((await runCli(project, "details", "--run", run)).code).toBe(0);
});

test("a user with no home folder can run tests", async () => {
  const project = new Project(FILES);
  project.env.XDG_CACHE_HOME = "";
  alterSystem(project, 'require("node:os").homedir = () => { throw failure("uv_os_homedir", "ENOENT"); };');
  expect((await runCli(project, "test", "-k", "quick")).stdout).toMatch(/^passed: 1 passed/);
});
