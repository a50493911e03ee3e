"""The one `assay` process that serves a pytest run."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any


class EngineError(Exception):
    """The engine is missing, or could not do what was asked."""


_FIXES = """Do one of these:
- Install Assay's wheel into this Python environment, with the extra assay-mcp[node] if there is no Node.
- Install Node 20.19 or later, and the npm package assay-mcp, in the project or globally.
- Give the path of an assay executable as --mcp-binary."""
_COMMAND_NOT_FOUND = 127


def find_command(given: str | None, start: Path, env: dict[str, str]) -> list[str]:
    """The given executable; or the wheel in this environment; or `assay` on PATH; or the nearest node_modules."""
    path = env.get("PATH")
    if given:
        found = str(start / given) if (start / given).is_file() else shutil.which(given, path=path)
        if not found:
            raise EngineError(f"--mcp-binary: {given} was not found")
    elif own := _wheel_command(env):
        return own
    else:
        scripts = (folder / "node_modules/assay-mcp/dist/assay.js" for folder in (start, *start.parents))
        found = shutil.which("assay", path=path) or next((str(each) for each in scripts if each.is_file()), None)
        if not found:
            raise EngineError(f"Assay is not in this Python environment, on PATH or in node_modules. {_FIXES}")
    if not found.endswith(".js"):
        return [found]
    node = shutil.which("node", path=path)
    if not node:
        raise EngineError(f"{found} needs Node, and there is none on PATH. {_FIXES}")
    return [node, found]


def _wheel_command(env: dict[str, str]) -> list[str] | None:
    try:
        from assay_mcp.launch import command
        from assay_mcp.node import NoNodeError
    except ImportError:
        return None
    try:
        return command(env)
    except NoNodeError as error:
        raise EngineError(str(error)) from None


class Engine:
    """Is looked for and started when the first assertion runs."""

    def __init__(self, binary: str | None, flags: list[str], folder: Path) -> None:
        self._binary = binary
        self._flags = flags
        self._folder = folder
        self._env = dict(os.environ)  # before any test changes it
        self._process: subprocess.Popen[bytes] | None = None
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed in close)

    @functools.cached_property
    def _command(self) -> list[str]:
        return [*find_command(self._binary, self._folder, self._env), "assert", "engine", *self._flags]

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            line = self._exchange(json.dumps(request).encode() + b"\n")
        except BaseException:
            self._stop()  # after a timeout or an interrupt, its late answer would pass for the next one's
            raise
        if not line.startswith(b"{"):
            lacks_node = not line and self._exit_code() == _COMMAND_NOT_FOUND
            self._stop()
            self._errors.seek(0)
            said = self._errors.read().decode(errors="replace").strip()[-2000:]
            self._errors.seek(0)
            self._errors.truncate()  # the next assertion starts another engine
            raise EngineError(f"{self._command[0]} gave no answer: {said}" + (f"\n{_FIXES}" if lacks_node else ""))
        reply: dict[str, Any] = json.loads(line)
        if "error" in reply:
            raise EngineError(reply["error"])
        return reply

    def _exchange(self, request: bytes) -> bytes:
        if self._process is None:
            try:
                self._process = subprocess.Popen(
                    self._command,
                    cwd=self._folder,
                    env=self._env,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=self._errors,
                )
            except OSError as error:
                raise EngineError(f"{self._command[0]} could not be started: {error}") from error
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(OSError):  # it has ended, and its error output says why
            self._process.stdin.write(request)
            self._process.stdin.flush()
        return self._process.stdout.readline()

    def _exit_code(self) -> int | None:
        """A program closes its output a moment before it ends."""
        try:
            return self._process.wait(timeout=1) if self._process else None
        except subprocess.TimeoutExpired:
            return None

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.terminate()  # it ends its server first
            try:
                process.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.communicate()

    def close(self) -> None:
        self._stop()
        self._errors.close()
