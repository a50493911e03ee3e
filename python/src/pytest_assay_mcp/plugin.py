"""Collects each file of an assertion suite as one test."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_assay_mcp.engine import Engine, EngineError
from pytest_assay_mcp.suite import YAML_FILE, suite_files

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
    group.addoption(
        "--mcp-binary", help="The assay executable; default: in this environment, on PATH or in node_modules"
    )


def _setting(config: pytest.Config, name: str) -> str | None:
    return config.getoption(f"mcp_{name}") or (config.getini(f"mcp_{name}") if name in _SETTINGS else None) or None


def _absolute(folder: Path, path: str) -> Path:
    return Path(os.path.abspath(folder / path))


def pytest_configure(config: pytest.Config) -> None:
    given = _setting(config, "suite")
    if not given or config.getoption("help"):
        return
    is_requested = bool(config.getoption("mcp_suite")) and not _is_from_addopts(config, "--mcp-suite")
    folder = config.invocation_params.dir
    if not is_requested and config.inipath and not os.path.exists(folder / given):
        folder = config.inipath.parent  # pytest was started in another folder of the project
    suite = _absolute(folder, given)
    paths = config.getoption("file_or_dir") or []
    has_paths = paths != ["."] and any(not _is_from_addopts(config, path) for path in paths)
    if is_requested and paths == ["."]:
        config.args = [str(suite)]  # as mcp-assert's plugin does
    elif (is_requested or (folder == config.invocation_params.dir and not has_paths)) and not _reaches(config, suite):
        config.args = [*config.args, str(suite)]
    if not _reaches(config, suite):
        return
    files = _files_of(suite, folder, _setting(config, "fixture"))
    flags = [
        f"--{name}={_setting(config, name)}" for name in ("fixture", "server", "timeout") if _setting(config, name)
    ]
    engine = Engine(_setting(config, "binary"), flags, folder)
    config.add_cleanup(engine.close)
    config.pluginmanager.register(Suite(engine, files), "assay-suite")


def _is_from_addopts(config: pytest.Config, word: str) -> bool:
    """Such a flag or path is the project's default, and not a request of this run."""

    def has_it(words: Iterable[object]) -> bool:
        return any(str(each) == word or str(each).startswith(f"{word}=") for each in words)

    typed = [*config.invocation_params.args, *os.environ.get("PYTEST_ADDOPTS", "").split()]
    return has_it(config.getini("addopts")) and not has_it(typed)


def _files_of(suite: Path, folder: Path, fixture: str | None) -> list[Path]:
    if not os.path.exists(suite):
        raise pytest.UsageError(f"the suite {suite} does not exist")
    if fixture and not os.path.exists(folder / fixture):
        raise pytest.UsageError(f"the fixture {fixture} does not exist")
    try:
        files = suite_files(suite, _absolute(folder, fixture) if fixture else None)
    except OSError as error:
        raise pytest.UsageError(f"the suite {suite} cannot be read: {error}") from error
    if not files:
        raise pytest.UsageError(f"the suite {suite} has no .yaml or .yml file")
    return files


def _reaches(config: pytest.Config, suite: Path) -> bool:
    """Whether one of pytest's paths holds the suite or lies in it, as it is spelled or through links."""
    paths = [_absolute(config.invocation_params.dir, arg.partition("::")[0]) for arg in config.args]
    pairs = [(path, suite) for path in paths] + [(path.resolve(), suite.resolve()) for path in paths]
    return any(path == own or own in path.parents or path in own.parents for path, own in pairs)


class Suite:
    def __init__(self, engine: Engine, files: list[Path]) -> None:
        self._engine = engine
        # pytest may reach the project through a link.
        self._files = {file.resolve() for file in files}
        self._folders = {folder.resolve() for file in files for folder in file.parents}

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """A suite in a folder such as `.evals` or `build` would otherwise be passed over without a word."""
        is_ignored = any(collection_path == Path(os.path.abspath(path)) for path in config.getoption("ignore") or [])
        return False if collection_path.resolve() in self._folders and not is_ignored else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> AssertionFile | None:
        if not YAML_FILE.search(file_path.name) or file_path.resolve() not in self._files:
            return None
        file = AssertionFile.from_parent(parent, path=file_path)
        file.engine = self._engine
        return file


class AssertionFile(pytest.File):
    engine: Engine

    def collect(self) -> Iterator[AssertionItem]:
        from pytest_assay_mcp.names import name_of  # every pytest run loads this plugin, and few need PyYAML

        item = AssertionItem.from_parent(self, name=name_of(self.path))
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
