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
        ([ENGINE, "--mcp-suite=evs"], "*does not exist*"),
        (["--mcp-binary=no-such-engine", "--mcp-suite=ev"], "*no-such-engine was not found*"),
        ([ENGINE, "--mcp-suite=ev", "--mcp-timeout=30"], "*--timeout must be a duration*"),
    ],
)
def test_a_missing_suite_or_engine_is_an_error(project, flags, message):
    result = project.runpytest_subprocess(*flags)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


def test_variables_set_during_the_run_reach_the_assertion(project):
    project.makeconftest("import os\ndef pytest_sessionstart(): os.environ['NEVER_SET'] = 'yes'\n")
    project.runpytest_subprocess(ENGINE, "--mcp-suite=ev/later.yaml", ".").assert_outcomes(passed=1)
