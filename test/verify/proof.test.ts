// A failure is old only with proof.
import { mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { emptyEnvironment, lendPytest, sitePackagesOf } from "../support/environments.ts";
import { connect, expectMentions, type Files, Project, runCli, source } from "../support/index.ts";
import { committed } from "../support/repository.ts";

const PYTEST = { "pytest.ini": "[pytest]\npythonpath = .\n" };
const OLD = { "test_old.py": "def test_old(): assert 1 == 2\n" };

async function verify(project: Project, ...flags: string[]) {
  const { code, stdout } = await runCli(project, "verify", "--json", "--new-only", ...flags);
  const result = JSON.parse(stdout);
  const failures: { id: string; since: string }[] = result.tests?.failures ?? [];
  return { ...result, code, ages: Object.fromEntries(failures.map(({ id, since }) => [id.split("::").at(-1), since])) };
}

test("the same line and kind of error is old whatever its values; another line, source line or kind is not", async () => {
  const shop = (n: number, text: string) => source`
    def value(): return ${n}
    def kind(): return ${text}
    def deep():
        {3: 0}[${n}]
        {}[${n}]
  `;
  const tests = source`
    from shop import *
    def test_values(): assert value() == 9
    def test_kind(): assert kind() + 1 == 9
    def test_origin(): deep()
    def test_twins():
        n = value()
        assert n == 3
        n += 1
        assert n == 3
  `;
  const project = committed(new Project({ ...PYTEST, "shop.py": shop(3, "1"), "test_shop.py": tests }));
  project.write({ "shop.py": shop(4, "None"), "test_shop.py": `# Moved down.\n${tests}` });
  expect((await verify(project)).ages).toEqual({
    test_values: "base",
    test_kind: "unknown",
    test_origin: "unknown",
    test_twins: "new",
  });
});

test("a test that needs another file's is not old for failing alone", async () => {
  const project = new Project({
    ...PYTEST,
    ...OLD,
    "shop.py": "items = []\ndef add(): items.append(1)\n",
    "test_a.py": "import shop\ndef test_add(): shop.add()\n",
    "test_b.py": "import shop\ndef test_count(): assert len(shop.items) == 1\n",
  });
  committed(project).write({ "shop.py": "items = []\ndef add(): pass\n" });
  expect((await verify(project)).ages).toEqual({ test_count: "new", test_old: "base" });
});

test("a new parameter is not taken for an id that differs from run to run", async () => {
  const tests = (values: string) =>
    `import pytest\n@pytest.mark.parametrize("n", ${values})\ndef test_n(n): assert n < 0\n`;
  const project = committed(new Project({ ...PYTEST, "test_a.py": tests("[1]") }));
  project.write({ "test_a.py": tests("[2]") });
  expect((await verify(project)).ages).toEqual({ "test_n[2]": "new" });
});

test("an ignored file that is newer than the change casts doubt only if the base reads it", async () => {
  const project = new Project({
    ...PYTEST,
    "gen.py": "20",
    "rate.txt": "20",
    "test_a.py": 'import subprocess\ndef test_rate(): assert subprocess.getoutput("cat rate.txt") == "20"\n',
    ...OLD,
  });
  committed(project, "rate.txt").write({ "gen.py": "175", "run.log": "newer" });
  expect((await verify(project)).ages).toEqual({ test_old: "base" });
  project.write({ "rate.txt": "175" });
  const result = await verify(project);
  expect(result).toMatchObject({ code: 1, ages: { test_rate: "unknown", test_old: "base" } });
  expect(result.message).toContain("rate.txt");
});

test("a pass that only the record holds still vetoes", async () => {
  const project = new Project({
    ...PYTEST,
    ".env": "1",
    "test_a.py": 'def test_env(): assert open(".env").read() == "1"\n',
  });
  committed(project, ".env");
  await runCli(project, "test");
  project.run("git", "commit", "--quiet", "--allow-empty", "--message=Another");
  expect((await verify(project)).tests).toMatchObject({ unaffected: 1 });
  project.write({ ".env": "2" });
  expect(await verify(project)).toMatchObject({ code: 1, ages: { test_env: "new" } });
});

test.for([
  ["its own variables", '[sys.executable, "-m", "shop"], env={}'],
  ["isolated mode", '[sys.executable, "-I", "-m", "shop"]'],
])("a child with %s can reach the work tree, which leaves other tests' proof whole", async ([, how]) => {
  const project = new Project(
    {
      "pytest.ini": "[pytest]\n",
      "src/shop.py": "print(20)\n",
      "test_a.py": `import ctypes.util, subprocess, sys\nctypes.util.find_library("c")\ndef test_child(): assert subprocess.check_output(${how}).strip() == b"20"\n`,
      ...OLD,
    },
    [],
  );
  writeFileSync(join(sitePackagesOf(lendPytest(emptyEnvironment(project, ".venv"))), "shop.pth"), project.path("src"));
  committed(project).write({ "src/shop.py": "print(175)\n" });
  expect((await verify(project)).ages).toEqual({ test_child: "unknown", test_old: "base" });
});

test("a variable or a workspace's command that names the work tree leads into the copy", async () => {
  const tool = (n: number): Files => ({
    "tool/cli.js": `#!/usr/bin/env node\nconsole.log(${n})\n`,
    "rate.txt": `${n}`,
  });
  const project = new Project(
    {
      "package.json": JSON.stringify({ scripts: { test: "node --test a.test.js" } }),
      ...tool(20),
      "a.test.js": source`
        const [test, { equal }] = [require("node:test"), require("node:assert")];
        test("command", () => equal(require("node:child_process").execSync("node node_modules/.bin/tool"), "20\n"));
        test("variable", () => equal(require("node:fs").readFileSync(process.env.RATE), "20"));
      `,
    },
    [],
  );
  mkdirSync(project.path("node_modules/.bin"), { recursive: true });
  project.run("ln", "-s", "../../tool/cli.js", "node_modules/.bin/tool");
  project.env.RATE = project.path("rate.txt");
  committed(project).write(tool(175));
  expect((await verify(project)).ages).toEqual({ command: "new", variable: "new" });
});

const SHOP = {
  ...PYTEST,
  ...OLD,
  "shop.py": "N = 1\n",
  "test_shop.py": "from shop import N\ndef test_n(): assert N == 1\n",
};

test.for(["--assume-unchanged", "--skip-worktree"])(
  "an edit that %s hides is a change, and casts doubt",
  async (flag) => {
    const project = committed(new Project(SHOP));
    project.run("git", "update-index", flag, "shop.py");
    project.write({ "shop.py": "N = 2\n" });
    expect((await verify(project)).ages).toEqual({ test_n: "new", test_old: "unknown" });
    expect(project.run("git", "status", "--short", "--untracked-files=no")).toBe("");
  },
);

test("a dirty submodule that git is told to ignore casts doubt", async () => {
  const project = new Project({
    ...SHOP,
    "shop.py": "from lib.n import N\n",
    "lib/n.py": "N = 1\n",
    ".gitmodules": '[submodule "lib"]\npath = lib\nignore = all\n',
  });
  project.run("sh", "-c", "cd lib && git init -q && git add . && git commit -qm lib");
  committed(project).write({ "lib/n.py": "N = 2\n" });
  expect(await verify(project)).toMatchObject({ code: 1, ages: { test_n: "unknown" } });
});

test("the copy has the repository's line ends and sparse patterns", async () => {
  const project = new Project({
    ...SHOP,
    "data.txt": "a\r\n",
    "far/test_far.py": "def test_far(): pass\n",
    "test_shop.py":
      'import os\nfrom shop import N\ndef test_n(): assert (open("data.txt", "rb").read(), os.path.exists("far"), N) == (b"a\\r\\n", False, 1)\n',
  });
  project.run("sh", "-c", "git init -q && git config core.autocrlf true && git config core.safecrlf false");
  project.write({ ".gitignore": ".venv\n__pycache__\n" });
  committed(project).run("git", "sparse-checkout", "set", "--sparse-index", "near");
  project.write({ "shop.py": "N = 2\n" });
  expect((await verify(project)).ages).toEqual({ test_n: "new", test_old: "base" });
});

test("a partial clone gives its base, or says why not", async () => {
  const origin = committed(new Project(SHOP, []));
  origin.write({ "shop.py": "N = 2\n" });
  committed(origin).run("git", "config", "uploadpack.allowFilter", "true");
  const clone = () => {
    const project = new Project();
    project.run(
      "sh",
      "-c",
      'git clone -q --filter=blob:none "$0" ../clone && cp -r ../clone/. .',
      `file://${origin.root}`,
    );
    return project;
  };
  const [first, second] = [clone(), clone()];
  expect((await verify(first, "--base", "HEAD~1")).ages).toEqual({ test_n: "new", test_old: "base" });
  rmSync(origin.path(".git"), { recursive: true });
  const result = await verify(second, "--base", "HEAD~1");
  expect(result.ages).toEqual({ test_n: "unknown", test_old: "unknown" });
  expect(result.message).toMatch(/git \S+ failed/);
});

test("if git refuses the repository, the tests still run", async () => {
  const project = committed(new Project(SHOP));
  project.run("git", "config", "core.repositoryformatversion", "9");
  const result = await verify(project);
  expect(result).toMatchObject({ code: 1, tests: { passed: 1 }, ages: { test_old: "unknown" } });
  expect(result.message).toContain("git rev-parse failed");
});

test("packages that were installed for the change cast doubt", async () => {
  const project = new Project({ ...SHOP, "pyproject.toml": "" }, []);
  const packages = sitePackagesOf(lendPytest(emptyEnvironment(project, ".venv")));
  committed(project).write({ "pyproject.toml": '[project]\ndependencies = ["rates>=2"]\n' });
  mkdirSync(join(packages, "rates-2.dist-info"));
  expect((await verify(project)).ages).toEqual({ test_old: "unknown" });
  utimesSync(join(packages, "rates-2.dist-info"), 1, 1);
  expect((await verify(project)).ages).toEqual({ test_old: "base" });
});

test("with new_only, an old failure does not keep the rest of the test script from running", async () => {
  const project = new Project(
    {
      "package.json": JSON.stringify({ scripts: { test: "mocha a.js && node after.js" } }),
      "a.js": 'it("old", () => require("node:assert").ok(false));\nit("fine", () => {});',
      "after.js": "",
    },
    ["node"],
  );
  committed(project).write({ "after.js": "// Still fine.\n" });
  expect(await verify(project)).toMatchObject({ code: 0, ages: { old: "base" } });
  project.write({ "after.js": 'throw Error("the bundle is too big");' });
  const result = await verify(project);
  expect(result).toMatchObject({ code: 1, tests: { message: expect.stringContaining("the bundle is too big") } });
});

test("a floor is old only while the change adds no gap", async () => {
  const shop = "def used():\n    return 1\ndef unused():\n    return 2\n";
  const project = new Project({
    "pytest.ini": "[pytest]\npythonpath = .\naddopts = --cov=shop --cov-fail-under=100\n",
    "shop.py": shop,
    "test_shop.py": "import shop\ndef test_used(): shop.used()\n",
  });
  committed(project, ".coverage").write({ "shop.py": `# A note.\n${shop}` });
  expect(await verify(project)).toMatchObject({
    code: 0,
    new: 0,
    old: 1,
    floor: { since: "base", uncovered: "shop.py:5" },
  });
  project.write({ "shop.py": `${shop}def added():\n    return 3\n` });
  expect(await verify(project)).toMatchObject({ code: 1, new: 1, floor: { since: "new", uncovered: "shop.py:6" } });
  project.write({ "shop.py": shop, "test_shop.py": "import shop\ndef test_used(): pass\n" });
  expect(await verify(project)).toMatchObject({ code: 1, new: 1, floor: { since: "new", uncovered: "shop.py:2,4" } });
});

test("a work tree with the change is named, and can be verified by that path", async () => {
  const project = committed(new Project({ ...SHOP, "test_old.py": "", "ruff.toml": 'lint.select = ["F"]' }));
  project.run("git", "worktree", "add", "--quiet", ".claude/worktrees/fix");
  const server = await connect(project);
  expect((await server.call("verify")).text).not.toContain("work tree");
  project.write({ ".claude/worktrees/fix/shop.py": "import os\n\nN = 2\n" });
  expectMentions(await server.call("verify", { only: ["tests"] }), 'pass path ".claude/worktrees/fix"');
  const { data } = await server.call("verify", { path: ".claude/worktrees/fix", only: ["tests", "lint"] });
  expect(data).toMatchObject({ status: "failed", new: 2, old: 0, tests: { failures: [{ since: "new" }] } });
});

test("a work tree whose Python imports the main checkout is not passed", async () => {
  const project = new Project(
    { "pytest.ini": "[pytest]\n", "src/shop.py": "N = 1\n", "test_shop.py": SHOP["test_shop.py"] },
    [],
  );
  writeFileSync(join(sitePackagesOf(lendPytest(emptyEnvironment(project, ".venv"))), "shop.pth"), project.path("src"));
  committed(project).run("git", "worktree", "add", "--quiet", ".trees/fix");
  project.write({ ".trees/fix/src/shop.py": "N = 2\n" });
  expect(await verify(project, ".trees/fix")).toMatchObject({
    code: 2,
    tests: { message: expect.stringContaining("environment of its own") },
  });
});

test("a failure is not old if it takes another way to the same line, or has another cause", async () => {
  const shop = (key: string, cause: string) => source`
    KNOWN = {"${key}": 1}
    def get(key): return KNOWN[key]
    def run():
        get("a")
        get("b")
    def boot():
        try: ${cause}
        except Exception as error: raise RuntimeError("boot failed") from error
  `;
  const tests = "from shop import *\ndef test_run(): run()\ndef test_boot(): boot()\n";
  const project = committed(new Project({ ...PYTEST, "shop.py": shop("a", "import absent"), "test_shop.py": tests }));
  project.write({ "shop.py": shop("c", "1 / 0") });
  expect((await verify(project)).ages).toEqual({ test_run: "unknown", test_boot: "unknown" });
});

test("an old failure stays old in a file that was moved, reformatted and added to", async () => {
  const tests = (line: string) => `import os\n\ndef test_fine():\n    assert os\n\ndef test_old():\n    ${line}\n`;
  const project = committed(new Project({ ...PYTEST, "test_a.py": tests("assert len('a')==2") }));
  rmSync(project.path("test_a.py"));
  project.write({ "test_b.py": `# Moved.\n${tests('assert len("a") == 2')}` });
  expect((await verify(project)).ages).toEqual({ test_old: "base" });
});

test("the copy has empty folders and the project's own .cache, and not what today's tests made", async () => {
  const tests = source`
    import os, sqlite3
    from shop import N
    def test_needs(): assert (os.path.isdir("out/logs"), os.path.exists(".cache/rate"), N) == (True, True, 1)
    def test_database(): sqlite3.connect("t.db").execute("create table if not exists t (n)")
    def test_old(): assert 1 == 2
  `;
  const project = new Project({ ...PYTEST, "shop.py": "N = 1\n", ".cache/rate": "3", "test_shop.py": tests });
  mkdirSync(project.path("out/logs"), { recursive: true });
  committed(project, ".cache", "t.db").write({ "shop.py": "N = 2\n" });
  expect((await verify(project)).ages).toEqual({ test_needs: "new", test_old: "base" });
});

test("a proof does not outlast a pass", async () => {
  const tests =
    'import os\nfrom shop import N\ndef test_up():\n    ok = os.path.exists(os.environ["UP"]) and N == 1\n    assert ok\n';
  const project = new Project({ ...PYTEST, "shop.py": "N = 1\n", "test_shop.py": tests });
  project.env.UP = project.path("../up");
  committed(project).write({ "shop.py": "N = 1  # A note.\n" });
  expect((await verify(project)).ages).toEqual({ test_up: "base" });
  project.write({ "../up": "" });
  expect((await runCli(project, "test")).code).toBe(0);
  project.write({ "shop.py": "N = 2\n" });
  expect((await verify(project)).ages).toEqual({ test_up: "new" });
});

test("code that was generated into node_modules casts doubt, and another language's lock file does not", async () => {
  const project = new Project(
    {
      "web/package.json": JSON.stringify({ scripts: { test: "node --test a.test.js" } }),
      "web/package-lock.json": "{}",
      "web/schema.txt": "title",
      "web/node_modules/.made/index.js": 'module.exports = "title";',
      "web/a.test.js":
        'require("node:test")("field", () => require("node:assert").equal(require("./node_modules/.made"), "title"));',
      "api/pytest.ini": "[pytest]\n",
      "api/test_old.py": OLD["test_old.py"],
    },
    ["python"],
  );
  committed(project).write({ "web/schema.txt": "name", "web/node_modules/.made/index.js": 'module.exports = "name";' });
  expect((await verify(project)).ages).toEqual({ field: "unknown", test_old: "base" });
  project.write({ "web/package-lock.json": "{ }" });
  expect((await verify(project, "api")).ages).toEqual({ test_old: "base" });
});

test.for([".trees/fix", "../fix"])("failures in the work tree %s have their lines and their ages", async (tree) => {
  const project = committed(new Project(SHOP));
  project.run("git", "worktree", "add", "--quiet", tree);
  project.write({ [`${tree}/shop.py`]: "N = 2\n" });
  const result = await verify(project, tree, "--interpreter", ".venv");
  expect(result).toMatchObject({
    ages: { test_n: "new", test_old: "base" },
    tests: { failures: [{ line: 1 }, { line: 2 }] },
  });
});

test("a test that a whole run does not reach is not taken to have passed", async () => {
  const project = new Project({
    "pytest.ini": "[pytest]\ntestpaths = tests\n",
    "tests/test_a.py": "def test_a(): pass\n",
    "more/test_old.py": OLD["test_old.py"],
  });
  committed(project);
  for (const _ of [1, 2]) expect((await verify(project)).code).toBe(0);
  expect(await verify(project, "more")).toMatchObject({
    ages: { test_old: "base" },
    message: expect.stringContaining("pass base"),
  });
});

test("an old stack overflow is old, wherever the stack ran out", async () => {
  const shop = (depth: number) => source`
    def start(n=${depth}): return start(n - 1) if n else ping()
    def ping(): return pong()
    def pong(): return ping()
  `;
  const project = new Project({
    ...PYTEST,
    "shop.py": shop(0),
    "test_a.py": "import shop\ndef test_deep(): shop.start()\n",
  });
  committed(project).write({ "shop.py": shop(1) });
  expect((await verify(project)).ages).toEqual({ test_deep: "base" });
});

test("a case that has taken an old failure's number is not old, nor is a child that names the work tree", async () => {
  const project = new Project({ ...PYTEST, "shop.py": "N = 1\n" });
  const tests = (cases: string) => source`
    import pytest, subprocess
    from shop import N
    @pytest.mark.parametrize("case", [${cases}])
    def test_case(case): assert case[0] * N == case[1]
    def test_child(): assert subprocess.getoutput("cat ${project.path("shop.py")}") == "N = 1"
  `;
  project.write({ "test_a.py": tests("(1, 9), (2, 2)") });
  committed(project).write({ "shop.py": "N = 2\n", "test_a.py": tests("(2, 2)") });
  expect((await verify(project)).ages).toEqual({ "test_case[case0]": "unknown", test_child: "unknown" });
});
