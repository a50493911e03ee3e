"""Collects each file of an assertion suite as one test."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_assay_mcp.engine import Engine, EngineError, find_command

_SETTINGS = {
    "suite": "A folder of YAML assertions, or one file",
    "fixture": "The folder that {{fixture}} is a copy of",
    "timeout": "Time for each assertion, such as 30s",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("assay", "assertions against MCP servers")
    for name, about in _SETTINGS.items():
        group.addoption(f"--mcp-{name}", help=about)
        parser.addini(f"mcp_{name}", about)
    group.addoption("--mcp-server", help="A command line or URL that replaces each file's server")
    group.addoption("--mcp-binary", help="The assay executable; default: on PATH or in node_modules")


def _setting(config: pytest.Config, name: str) -> str | None:
    return config.getoption(f"mcp_{name}") or (config.getini(f"mcp_{name}") if name in _SETTINGS else None) or None


def pytest_configure(config: pytest.Config) -> None:
    suite = _setting(config, "suite")
    if not suite or config.getoption("help"):
        return
    folder = config.invocation_params.dir
    flags = [
        f"--{name}={_setting(config, name)}" for name in ("fixture", "server", "timeout") if _setting(config, name)
    ]
    path = Path(os.path.abspath(folder / suite))
    try:
        engine = Engine([*find_command(_setting(config, "binary"), folder), "assert", "engine", *flags], folder)
        config.add_cleanup(engine.close)
        cases = engine.ask({"list": str(path)})["cases"]
    except EngineError as error:
        raise pytest.UsageError(str(error)) from error
    config.pluginmanager.register(Suite(engine, {Path(case["file"]): case["name"] for case in cases}), "assay-suite")
    config.args = _with_suite(config, path)


def _with_suite(config: pytest.Config, suite: Path) -> list[str]:
    """The suite joins pytest's paths, unless they already reach into it. It replaces a lone `.`."""
    if config.args == ["."]:
        return [str(suite)]
    paths = [Path(os.path.abspath(config.invocation_params.dir / arg.partition("::")[0])) for arg in config.args]
    if any(path == suite or suite in path.parents for path in paths):
        return config.args
    return config.args if any(path in suite.parents for path in paths) else [*config.args, str(suite)]


class Suite:
    def __init__(self, engine: Engine, names: dict[Path, str]) -> None:
        self._engine = engine
        self._names = names
        self._folders = {folder for file in names for folder in file.parents}

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """A suite in a folder such as `.evals` or `build` would otherwise be passed over without a word."""
        is_ignored = any(collection_path == Path(os.path.abspath(path)) for path in config.getoption("ignore") or [])
        return False if collection_path in self._folders and not is_ignored else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> AssertionFile | None:
        if file_path not in self._names:
            return None
        file = AssertionFile.from_parent(parent, path=file_path)
        file.engine, file.title = self._engine, self._names[file_path]
        return file


class AssertionFile(pytest.File):
    engine: Engine
    title: str

    def collect(self) -> Iterator[AssertionItem]:
        item = AssertionItem.from_parent(self, name=self.title)
        item.engine = self.engine
        yield item


class AssertionFailedError(Exception):
    """Carries the engine's own account of a failure."""


class AssertionItem(pytest.Item):
    engine: Engine

    def runtest(self) -> None:
        # A conftest or a fixture may have set variables since the engine started.
        result = self.engine.ask({"run": str(self.path), "env": dict(os.environ)})
        if result["status"] == "SKIP":
            raise pytest.skip.Exception(result.get("detail", "skip: true"))
        if result["status"] != "PASS":
            raise AssertionFailedError(result.get("detail", "failed"))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, (AssertionFailedError, EngineError)):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
