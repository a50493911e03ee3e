"""The plugin on a remote worker. Every path that leaves it is the controller's. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import re
import sys
import zlib
from collections.abc import Generator
from typing import Any

import pytest
from assay_pytest import running

_LOADED_BEFORE = set(sys.modules)
_LIBRARY = re.compile(rf"^{re.escape(os.path.dirname(os.__file__))}|[\\/](_pytest|(site|dist)-packages)[\\/]")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    given = getattr(config, "workerinput", {})
    if "assay_remote" not in given:
        return
    paths = Paths(given["assay_remote"]["folders"], given["assay_remote"]["separator"])
    wanted = given["assay"]
    wanted["names"] = {paths.here(file): each for file, each in wanted["names"].items()}
    running.register(config, wanted)
    config.pluginmanager.register(Translator(paths, given["assay_remote"]["files"]), "assay-translator")


class Paths:
    def __init__(self, folders: list[tuple[str, str]], separator: str) -> None:
        self._separator = separator
        self._here = {theirs: os.path.realpath(ours) for theirs, ours in folders}
        # A guess at a folder above the checkout may land on the root of the file system.
        self._there = {ours: theirs for theirs, ours in reversed(self._here.items()) if os.path.dirname(ours) != ours}
        longest_first = "|".join(map(re.escape, sorted(self._there, key=lambda each: -len(each)))) or "(?!)"
        self._mention = re.compile(rf"(?<![\w./-])({longest_first})(?![\w.-])([\w./\\-]*)")

    @property
    def folders(self) -> list[str]:
        return [*self._there, os.getcwd()]

    def here(self, path: str) -> str:
        for theirs, ours in self._here.items():
            if path.startswith(theirs + self._separator):
                return os.path.realpath(ours + path[len(theirs) :].replace(self._separator, os.sep))
        return path

    def there(self, value: Any) -> Any:
        """Plain data, with the controller's paths in all its texts."""
        if isinstance(value, str):
            return self._mention.sub(self._replace, value)
        if isinstance(value, dict):
            return {key: self.there(each) for key, each in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(self.there, value))
        return value

    def _replace(self, found: re.Match[str]) -> str:
        return self._there[found[1]] + found[2].replace(os.sep, self._separator)


class Translator:
    def __init__(self, paths: Paths, files: Any) -> None:
        self._paths = paths
        self._files = files

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        """Node ids start from the worker's rootdir, which need not match the controller's."""
        if isinstance(collector, pytest.File):
            self._files.send({collector.nodeid: self._paths.there(str(collector.path))})

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_report_to_serializable(self) -> Generator[None, Any, None]:
        outcome = yield
        data = None if outcome.excinfo else outcome.get_result()
        if not data or (data.get("outcome") == "passed" and "assay_file" not in data):
            return
        for key in data.keys() & {"assay_problem", "assay_file", "longrepr", "sections"}:
            data[key] = self._paths.there(data[key])

    @pytest.hookimpl(tryfirst=True)
    def pytest_warning_recorded(self, warning_message: Any) -> None:
        warning_message.filename = self._paths.there(warning_message.filename)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: Any) -> None:
        for missing in session.config.workeroutput.get("assay", {}).get("missing", ()):
            missing["file"] = self._paths.there(missing["file"])
        session.config.workeroutput["assay_sources"] = {
            self._paths.there(file): checksum(file) for file in self._own_modules().values()
        }

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        """A socket server keeps its interpreter, and would run this code again after it has been edited."""
        for name in self._own_modules():
            del sys.modules[name]

    def _own_modules(self) -> dict[str, str]:
        folders = tuple(folder + os.sep for folder in self._paths.folders)
        files = {name: str(getattr(sys.modules[name], "__file__", "")) for name in sys.modules.keys() - _LOADED_BEFORE}
        return {name: file for name, file in files.items() if file.startswith(folders) and not _LIBRARY.search(file)}


def checksum(path: str) -> int | None:
    """Of a source, whatever its line ends."""
    if not path.endswith(".py") or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return zlib.crc32(file.read().replace(b"\r", b""))
