import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { expect, test } from "vitest";
import { executable, Project, runCli, source } from "../support/index.ts";
import { BASKET } from "../support/samples.ts";

const FAILING = "tests/test_basket.py::test_discount";

test.for<[string, number, string]>([
  ["test tests/test_basket.py::test_sum", 0, "passed: 1 passed"],
  ["test", 1, "failed: 1 failed, 2 passed, 1 skipped"],
  ["test -k absent", 5, "no_tests"],
  ["test -- --no-such-switch", 2, "--no-such-switch"],
  ["test --no-such-flag", 2, "--no-such-flag"],
  ["test --timeout soon", 2, "timeout"],
  ["discover", 0, "test_discount"],
  ["tset", 2, "tset"],
])("assay %s exits %i, in plain text", async ([line, exitCode, words]) => {
  const project = new Project({ ...BASKET, "pytest.ini": "[pytest]\naddopts = --color=yes\n" });
  const { code, stdout, stderr } = await runCli(project, ...line.split(" "));
  expect(stdout + stderr).toContain(words);
  expect(code).toBe(exitCode);
  for (const control of ["\u001b", "\r"]) expect(stdout + stderr).not.toContain(control);
});

test("details and --last-failed read what an earlier command stored", async () => {
  const project = new Project(BASKET);
  await runCli(project, "test");
  expect(await runCli(project, "details", FAILING)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("90 == 85"),
  });
  const { stdout } = await runCli(project, "test", "--last-failed", "--json");
  expect(JSON.parse(stdout)).toMatchObject({ total: 1, failures: [{ id: FAILING }] });
});

test("--json groups nothing and cuts nothing", async () => {
  const project = new Project({
    "test_many.py": source`
      import pytest

      @pytest.mark.parametrize("n", range(250))
      def test_n(n):
          if n < 30:
              raise ValueError("long " * 400 + "the end")
    `,
  });
  const run = await runCli(project, "test", "--json");
  const { status, failures } = JSON.parse(run.stdout);
  expect({ code: run.code, status }).toEqual({ code: 1, status: "failed" });
  expect(failures).toMatchObject(Array(30).fill({ message: `ValueError: ${"long ".repeat(400)}the end` }));
  expect(JSON.parse((await runCli(project, "discover", "--json")).stdout).files[0].tests).toHaveLength(250);
});

test("--json answers a usage error in JSON too", async () => {
  const { code, stdout } = await runCli(new Project(BASKET), "test", "--json", "--no-such-flag");
  expect({ code, status: JSON.parse(stdout).status }).toEqual({ code: 2, status: "error" });
});

test("the root is --root, then ASSAY_PROJECT_DIR, then PYTHON_MCP_PROJECT_DIR", async () => {
  const [flag, own, peer] = ["flag", "own", "peer"].map(
    (name) => new Project({ "test_a.py": `def test_${name}(): pass\n` }).root,
  );
  const here = new Project();
  const listing = async (...args: string[]) => (await runCli(here, "discover", ...args)).stdout;
  Object.assign(here.env, { PYTHON_MCP_PROJECT_DIR: peer });
  expect(await listing()).toContain("test_peer");
  Object.assign(here.env, { ASSAY_PROJECT_DIR: own });
  expect(await listing()).toContain("test_own");
  expect(await listing("--root", String(flag))).toContain("test_flag");
});

test("a terminal gets live progress and colour", () => {
  const project = new Project({ "test_a.py": "import time\ndef test_a(): pass\ndef test_b(): time.sleep(1)\n" });
  project.env.TERM = "xterm-256color";
  const onTerminal = source`
    import os, pty, sys
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(sys.argv[1], sys.argv[1:])
    try:
        while chunk := os.read(terminal, 4096):
            os.write(1, chunk)
    except OSError:  # how Linux ends a terminal's output
        pass
  `;
  const shown = project.run(project.path(".venv/bin/python"), "-c", onTerminal, process.execPath, executable, "test");
  expect(shown).toMatch(/\d\/2/);
  expect(shown).toContain("\u001b[32mpassed: 2 passed");
});

const descendants = (element: XmlElement | null): XmlElement[] =>
  (element?.children ?? []).flatMap((child) => (child instanceof XmlElement ? [child, ...descendants(child)] : []));

async function junitOf(files: Record<string, string>) {
  const project = new Project(files);
  const { code } = await runCli(project, "test", "--junit", "reports/junit.xml");
  const elements = descendants(parseXml(project.read("reports/junit.xml")).root);
  return { code, all: (name: string) => elements.filter((element) => element.name === name) };
}

test("--junit writes well-formed XML with every outcome", async () => {
  const { code, all } = await junitOf({
    ...BASKET,
    "tests/test_odd.py": source`
      import pytest

      @pytest.fixture
      def broken():
          print("\x00\x1b[31m ]]> \uffff")
          raise OSError('<cannot> & "open" \x07')

      def test_odd(broken):
          pass
    `,
  });
  expect(code).toBe(1);
  expect(all("testsuite")[0]?.attributes).toMatchObject({ tests: "5", failures: "1", errors: "1", skipped: "1" });
  expect(all("testcase")).toHaveLength(5);
  expect(all("failure")[0]?.text).toContain("90 == 85");
  expect(all("error")[0]?.attributes.message).toContain('<cannot> & "open"');
});

test("--junit for a crashed run does not read as green", async () => {
  const { code, all } = await junitOf({ "test_a.py": "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)\n" });
  expect(code).toBe(2);
  expect(all("error")).toHaveLength(1);
});
