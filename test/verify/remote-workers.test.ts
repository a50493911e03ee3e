import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { programIn } from "../../scripts/toolchains.mjs";
import { connect, expectMentions, expectOmits, Project, source } from "../support/index.ts";

const FILES = {
  "pytest.ini": "[pytest]\n",
  "shop/__init__.py": "def price(name):\n    return {'tea': 2}[name]\n",
  "tests/test_shop.py": source`
    from shop import price
    def test_tea(): assert price("tea") == 2
    def test_milk():
        name = "milk"
        assert price(name) == 1
  `,
};
const FAILURE = {
  id: "tests/test_shop.py::test_milk",
  file: "tests/test_shop.py",
  line: 5,
  origin: "shop/__init__.py:2",
  values: { name: "'milk'" },
};

const SERVER = source`
  import importlib.util, os, sys
  from execnet.gateway_base import get_execmodel
  from execnet.script import socketserver
  assert not importlib.util.find_spec("assay_plugin")
  socketserver.execmodel = get_execmodel("thread")
  listening = socketserver.bind_and_listen("127.0.0.1:0", socketserver.execmodel)
  os.write(3, str(listening.getsockname()[1]).encode())
  socketserver.startserver(listening, loop=True)
`;

const pythonOf = (project: Project): string => programIn(project.path(".venv"), "python");

/** Starts an execnet server on loopback, in a folder of its own, and gives its `--tx`. */
async function socketWorker(project: Project): Promise<string> {
  const cwd = join(project.scratch, "far-away");
  mkdirSync(cwd);
  const child = spawn(pythonOf(project), ["-c", SERVER], {
    cwd,
    env: project.env,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [port] = await once(child.stdio[3] ?? child, "data");
  return `socket=127.0.0.1:${port}`;
}

test.for([
  ["a shared folder", (tx: string) => ["--tx", tx]],
  ["a copy of the project", (tx: string) => ["--tx", tx, "--rsyncdir", "."]],
  ["copies of some folders", (tx: string) => ["--tx", tx, "--rsyncdir=shop", "--rsyncdir=tests"]],
  ["another checkout", (tx: string, other: string) => ["--tx", `${tx}//chdir=${other}`]],
] as const)("a socket worker with %s reports as a local one does", async ([, flags]) => {
  const project = new Project(FILES);
  const other = new Project(FILES, []);
  const args = ["--dist=load", ...flags(await socketWorker(project), other.root)];
  const server = await connect(project);
  const all = await server.call("execute_tests", { args });
  expect(all.data).toMatchObject({ status: "failed", passed: 1, failed: 1, failures: [FAILURE] });
  expectOmits(all, "far-away", other.root);

  // The server's interpreter lives on, and must not keep the old code.
  for (const each of [project, other]) each.write({ "shop/__init__.py": "def price(name): return 1\n" });
  const one = await server.call("execute_tests", { args, node_ids: [FAILURE.id] });
  expect(one.data).toMatchObject({ status: "passed", total: 1 });
});

test("a remote worker names a missing test and a broken file by their local paths", async () => {
  const project = new Project({ ...FILES, "tests/test_broken.py": "import nothing_here\n" });
  const args = ["--dist=load", "--tx", await socketWorker(project), "--rsyncdir=."];
  const server = await connect(project);
  const missing = await server.call("execute_tests", { args, node_ids: ["tests/test_shop.py::test_gone"] });
  expect(missing.data.status).toBe("error");
  expectMentions(missing, "No such test: tests/test_shop.py::test_gone");
  const broken = await server.call("execute_tests", { args, path: "tests/test_broken.py" });
  expect(broken.data.failures).toMatchObject([{ id: "tests/test_broken.py", line: 1 }]);
});

test("a worker with its own interpreter or folder leaves no evidence for changed_only", async () => {
  const project = new Project(FILES);
  const other = new Project(FILES, []);
  const args = ["--dist=load", `--tx=popen//python=${pythonOf(project)}`, `--tx=popen//chdir=${other.root}`];
  const server = await connect(project);
  await server.call("execute_tests", { args, path: "tests" });
  const again = await server.call("execute_tests", { args, changed_only: true });
  expect(again.data).toMatchObject({ passed: 1, failed: 1, failures: [FAILURE] });
  expectMentions(again, "no record of remote workers");
});

test("a checkout that is out of date, or empty, is an error", async () => {
  const project = new Project(FILES);
  const stale = new Project(
    { ...FILES, "shop/__init__.py": "def price(name): return 2 if name == 'tea' else 1\n" },
    [],
  );
  const server = await connect(project);
  const worker = await socketWorker(project);
  for (const [folder, fault] of [
    [stale.root, "another version of ./shop/__init__.py"],
    [join(stale.scratch, "mistyped"), "no test file"],
  ] as const) {
    const reply = await server.call("execute_tests", { args: ["--dist=load", `--tx=${worker}//chdir=${folder}`] });
    expect(reply.data.status).toBe("error");
    expectMentions(reply, fault);
  }
});
