"""Sent to a worker as text, before pytest starts there. Makes the reporter importable without writing a file."""

from __future__ import annotations

import importlib.util
import os
import sys
import types
from typing import Any, cast


class Shipped:
    def __init__(self, sources: dict[str, str]) -> None:
        self.assay_sources = sources

    def find_spec(self, name: str, *_: object) -> Any:
        if name in self.assay_sources:
            return importlib.util.spec_from_loader(name, cast(Any, self), is_package="." not in name)
        return None

    def create_module(self, _: object) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        file = f"<assay>/{module.__name__.replace('.', '/')}.py"
        exec(compile(self.assay_sources[module.__name__], file, "exec"), vars(module))


def install(sources: dict[str, str]) -> None:
    # A socket server keeps one interpreter for all its runs.
    sys.meta_path[:] = [Shipped(sources), *(each for each in sys.meta_path if not hasattr(each, "assay_sources"))]
    for name in sources:
        sys.modules.pop(name, None)
    plugin = sys.modules["assay_plugin"] = types.ModuleType("assay_plugin", "PYTEST_DONT_REWRITE")
    vars(plugin)["pytest_plugins"] = ["assay_remote.worker"]


def enter(cwd: str) -> str:
    """Goes to the package's folder, and gives the one that xdist chose, where its copies are."""
    base = os.getcwd()
    sys.path.insert(0, base)
    if os.path.isdir(cwd):
        os.chdir(cwd)
    return base


if __name__ == "__channelexec__":
    _channel = globals()["channel"]
    _sources, _cwd = _channel.receive()
    install(_sources)
    _channel.send(enter(_cwd))
