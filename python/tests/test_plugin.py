"""Runs the plugin with the built engine against a real server. Needs `npm run build`, and the plugin installed."""

import json
import os
from pathlib import Path

import pytest

pytest_plugins = ["pytester"]

REPOSITORY = Path(__file__).resolve().parents[2]
ENGINE = f"--mcp-binary={REPOSITORY / 'dist/assay.js'}"
SERVER = f"server: {{command: node, args: [{json.dumps(str(REPOSITORY / 'test/assertions/shop-server.mjs'))}]}}\n"


def echo(wanted):
    return f"{SERVER}assert: {{tool: echo, args: {{say: hi}}, expect: {{equals: {wanted}}}}}\n"


@pytest.fixture
def project(pytester):
    files = {
        "ev/good.yaml": f"name: greets # a comment\n{echo('hi')}",
        "ev/deep/bad.yml": echo("bye"),
        "ev/later.yaml": f"skip_unless_env: NEVER_SET\n{echo('hi')}",
        "ev2/sibling.yaml": echo("never"),
        "test_own.py": "def test_own(): pass\n",
    }
    for name, text in files.items():
        (pytester.path / name).parent.mkdir(parents=True, exist_ok=True)
        (pytester.path / name).write_text(text)
    return pytester


def test_each_file_is_an_item_beside_the_projects_own(project):
    result = project.runpytest_subprocess(ENGINE, "--mcp-suite=ev", "-v", "--junitxml=out.xml")
    result.assert_outcomes(passed=2, failed=1, skipped=1)
    result.stdout.fnmatch_lines_random(["ev/good.yaml::greets PASSED*", "ev/deep/bad.yml::bad FAILED*", "got: hi"])
    assert "got: hi" in (project.path / "out.xml").read_text()
    project.runpytest_subprocess(ENGINE, "--mcp-suite=ev", "--lf").assert_outcomes(failed=1)
    project.runpytest_subprocess(ENGINE, "--mcp-suite=ev", "-k", "greets", ".").assert_outcomes(passed=1)
    project.runpytest_subprocess(ENGINE, "--mcp-suite=ev", "ev/good.yaml::greets").assert_outcomes(passed=1)


def test_xdist_workers_run_the_suite(project):
    pytest.importorskip("xdist")
    result = project.runpytest_subprocess(ENGINE, "--mcp-suite=ev", "-n", "2", "test_own.py")
    result.assert_outcomes(passed=2, failed=1, skipped=1)


def test_ini_keys_apply_and_one_engine_from_node_modules_serves_the_run(project):
    project.makeini("[pytest]\nmcp_suite = ev\nmcp_timeout = 1ms\n")
    script = project.path / "node_modules/assay-mcp/dist/assay.js"
    script.parent.mkdir(parents=True)
    engine = (REPOSITORY / "dist/assay.js").as_uri()
    script.write_text(f'require("fs").appendFileSync("starts", "x"); import("{engine}");')
    if any((Path(folder) / "assay").exists() for folder in os.get_exec_path()):
        pytest.skip("an assay on PATH comes first")
    result = project.runpytest_subprocess()
    result.assert_outcomes(passed=1, failed=2, skipped=1)
    result.stdout.fnmatch_lines(["*timed out after 0.001 s*"])
    assert (project.path / "starts").read_text() == "x"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--mcp-suite=evs"], "*the suite *evs does not exist*"),
        (["-o", "mcp_suite=evs"], "*the suite *evs does not exist*"),
        (["--mcp-suite=test_own.py"], "*has no .yaml or .yml file*"),
        (["--mcp-suite=ev", "--mcp-fixture=data"], "*the fixture data does not exist*"),
    ],
)
def test_a_mistyped_path_is_an_error(project, flags, message):
    result = project.runpytest_subprocess(ENGINE, *flags)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Assay is not in this Python environment*"),
        ([ENGINE], "*assay.js needs Node, and there is none on PATH*"),
        (["--mcp-binary=npm-link"], "*node*No such file*"),
        (["--mcp-binary=no-such-engine"], "*no-such-engine was not found*"),
    ],
)
def test_a_missing_engine_fails_each_assertion_and_no_other_test(project, monkeypatch, flags, message):
    monkeypatch.setenv("PATH", str(project.mkdir("nothing")))
    (project.path / "npm-link").symlink_to(REPOSITORY / "dist/assay.js")
    result = project.runpytest_subprocess("--mcp-suite=ev", *flags)
    result.assert_outcomes(passed=1, failed=3)
    result.stdout.fnmatch_lines([message])
    if "no-such" not in message:
        result.stdout.fnmatch_lines(["*assay-mcp[[]node]*", "*Install Node*"])


def test_a_flag_that_the_engine_refuses_fails_each_assertion(project):
    result = project.runpytest_subprocess(ENGINE, "--mcp-suite=ev", "--mcp-timeout=30")
    result.assert_outcomes(passed=1, failed=3)
    result.stdout.fnmatch_lines(["*--timeout must be a duration*"])


OWN = ["test_own.py::test_own"]
SUITE = ["ev/deep/bad.yml::bad", "ev/good.yaml::greets", "ev/later.yaml::later"]


@pytest.mark.parametrize(
    ("ini", "args", "ids"),
    [
        ("mcp_suite = ev", [], SUITE + OWN),
        ("mcp_suite = ev", ["."], SUITE + OWN),
        ("mcp_suite = ev\ntestpaths = .", [], SUITE + OWN),
        ("", [".", "--mcp-suite=ev"], SUITE),
        ("mcp_suite = absent", ["test_own.py"], OWN),
        ("mcp_suite = ev", ["test_own.py"], OWN),
        ("mcp_suite = ev", ["test_own.py::test_own"], OWN),
        ("mcp_suite = ev", ["-k", "greets"], SUITE[1:2]),
        ("mcp_suite = ev", ["test_own.py", "ev/deep"], SUITE[:1] + OWN),
        ("mcp_suite = ev", ["test_own.py", "--mcp-suite", "ev"], SUITE + OWN),
        ("mcp_suite = ev\ntestpaths = test_own.py", [], SUITE + OWN),
        ("mcp_suite = ev\ntestpaths = test_own.py", ["test_own.py"], OWN),
        ("mcp_suite = ev\naddopts = test_own.py", [], SUITE + OWN),
        ("addopts = --mcp-suite=ev", [], SUITE + OWN),
        ("addopts = --mcp-suite ev", ["test_own.py"], OWN),
        ("addopts = --mcp-suite ev", ["test_own.py", "--mcp-suite=ev"], SUITE + OWN),
    ],
)
def test_collection_needs_no_engine_and_other_paths_leave_a_configured_suite_out(project, monkeypatch, ini, args, ids):
    monkeypatch.setenv("PATH", str(project.mkdir("nothing")))
    project.makeini(f"[pytest]\n{ini}\n")
    result = project.runpytest_subprocess("--collect-only", "-q", *args)
    assert (result.ret, sorted(line for line in result.outlines if "::" in line)) == (0, ids)


def test_a_lone_dot_runs_a_configured_suite_that_lies_outside_the_folder(project, monkeypatch):
    server = project.mkdir("server")
    (server / "pytest.ini").write_text("[pytest]\nmcp_suite = ../ev\n")
    (server / "test_inner.py").write_text("def test_inner(): pass\n")
    monkeypatch.chdir(server)
    project.runpytest_subprocess(ENGINE, ".").assert_outcomes(passed=2, failed=1, skipped=1)


@pytest.mark.parametrize("flags", [["test_own.py"], ["-k", "own"], ["test_own.py", "-n", "2"]])
def test_the_engine_starts_only_for_an_assertion(project, flags):
    if "-n" in flags:
        pytest.importorskip("xdist")
    project.makeini("[pytest]\nmcp_suite = ev\n")
    project.makefile(".js", engine='require("fs").writeFileSync("started", "")')
    project.runpytest_subprocess("--mcp-binary=engine.js", *flags).assert_outcomes(passed=1)
    assert not (project.path / "started").exists()


def test_a_project_that_is_reached_through_a_link_keeps_its_suite(project, tmp_path):
    project.makeini("[pytest]\nmcp_suite = ev\n")
    (tmp_path / "link").symlink_to(project.path)
    project.runpytest_subprocess(ENGINE, tmp_path / "link").assert_outcomes(passed=2, failed=1, skipped=1)


def test_a_configured_suite_is_found_from_another_folder(project, monkeypatch):
    project.makeini("[pytest]\nmcp_suite = ev\n")
    project.makepyfile(**{"unit/test_unit": "def test_unit(): pass"})
    monkeypatch.chdir("unit")
    project.runpytest_subprocess(ENGINE).assert_outcomes(passed=1)
    project.runpytest_subprocess(ENGINE, "../ev/good.yaml").assert_outcomes(passed=1)


def test_variables_set_during_the_run_reach_the_assertion(project):
    project.makeconftest("import os\ndef pytest_sessionstart(): os.environ['NEVER_SET'] = 'yes'\n")
    project.runpytest_subprocess(ENGINE, "--mcp-suite=ev/later.yaml", ".").assert_outcomes(passed=1)
