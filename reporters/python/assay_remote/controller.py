"""Sets up each remote worker from the controller."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import assay_loader
import pytest
from assay_shared.settings import Settings

from assay_remote.worker import checksum

_SHIPPED = {
    "assay_remote": ("worker",),
    "assay_pytest": ("narrowing", "problems", "running", "selection", "shard"),
    "assay_shared": ("exceptions", "settings", "values"),
}


def _source(package: str, module: str) -> str:
    return Path(assay_loader.FOLDER, package, f"{module}.py").read_text(encoding="utf-8")


def _sources() -> dict[str, str]:
    modules = {f"{package}.{name}": _source(package, name) for package, names in _SHIPPED.items() for name in names}
    return {**dict.fromkeys(_SHIPPED, ""), **modules}


def _is_elsewhere(spec: Any) -> bool:
    """Any other worker gets the controller's folder and `sys.path`, and loads the plugin from there."""
    return bool(not spec.popen or spec.chdir or spec.via)


def _posix(path: str) -> str:
    return path.replace(os.sep, "/")


class RemoteWorkers:
    def __init__(
        self, config: pytest.Config, settings: Settings, files: dict[str, str], send: Callable[[Any], None]
    ) -> None:
        """`files` is filled with the local path for the first part of each node id."""
        self._config = config
        self._settings = settings
        self._files = files
        self._send = send
        self._cwd = os.getcwd()
        self._copied: list[str] = []

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        from xdist import workermanage  # ty: ignore[unresolved-import]

        session = cast(Any, self._config.pluginmanager.get_plugin("dsession"))
        self._copied = [str(root) for root in session.nodemanager.roots if root.stem not in ("pytest", "_pytest")]
        # xdist's own refuses a relative path, and any path in a checkout that it did not copy.
        vars(workermanage)["make_reltoroot"] = self._arguments

    def _arguments(self, _roots: object, args: Sequence[str]) -> list[str]:
        return [self._for_worker(arg) for arg in args]

    def _place(self, path: str) -> str:
        """Where a local path is on a worker, from the folder that xdist starts it in."""
        for root in self._copied:
            if Path(path).is_relative_to(root):
                return os.path.relpath(path, os.path.dirname(root))
        if path == self._cwd:
            return os.curdir
        return os.path.normpath(os.path.join(self._place(self._cwd), os.path.relpath(path, self._cwd)))

    def _for_worker(self, arg: str) -> str:
        """An argument that is a path in the project, from the worker's copy of the package's folder."""
        given, colons, name = arg.partition("::")
        if not os.path.exists(given):
            return arg
        path = os.path.normpath(os.path.join(self._cwd, given))
        if not any(Path(path).is_relative_to(root) for root in (self._settings["top"], *self._copied)):
            return arg
        there = os.path.relpath(self._place(path), self._place(self._cwd))
        if there == os.path.normpath(given):
            return _posix(given) + colons + name
        return f"./{_posix(there)}{colons}{name}"

    @pytest.hookimpl(optionalhook=True, trylast=True)
    def pytest_configure_node(self, node: Any) -> None:
        spec = node.gateway.spec
        if not _is_elsewhere(spec):
            return
        # With no folder named and nothing copied, xdist's own is empty: only a shared file system can serve.
        is_shared = spec.chdir == "pyexecnetcache" and not self._copied
        channel = node.gateway.remote_exec(_source("assay_remote", "bootstrap"))
        channel.send((_sources(), self._cwd if is_shared else _posix(self._place(self._cwd))))
        base = channel.receive()
        channel.waitclose()

        files = node.gateway.newchannel()
        files.setcallback(self._files.update)
        folders = [
            (folder, folder if is_shared else f"{base}/{_posix(self._place(folder))}")
            for folder in (*self._copied, self._cwd, self._settings["top"])
        ]
        node.workerinput["assay"] = {**self._settings, "targets": self._arguments(None, self._settings["targets"])}
        node.workerinput["assay_remote"] = {"folders": folders, "separator": os.sep, "files": files}

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """A pass on other code than the user's is no pass."""
        sources = getattr(node, "workeroutput", {}).get("assay_sources")
        if sources is None:
            return
        stale = sorted(file for file, theirs in sources.items() if checksum(file) not in (theirs, None))
        if stale or not self._files:
            fault = f"has another version of {stale[0]}" if stale else "has no test file"
            self._send({"type": "fatal", "message": f"The worker {node.gateway.spec} {fault}. Check its checkout."})
