"""The one `assay` process that serves a pytest run."""

from __future__ import annotations

import contextlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any


class EngineError(Exception):
    """The engine is missing, or could not do what was asked."""


def find_command(given: str | None, start: Path) -> list[str]:
    """The given executable; or `assay` on PATH; or the package in a node_modules at or above `start`."""
    if given:
        path = start / given
        found = str(path) if path.is_file() else shutil.which(given)
        if not found:
            raise EngineError(f"--mcp-binary: {given} was not found")
    else:
        scripts = (folder / "node_modules/assay-mcp/dist/assay.js" for folder in (start, *start.parents))
        found = shutil.which("assay") or next((str(script) for script in scripts if script.is_file()), None)
        if not found:
            raise EngineError("assay is neither on PATH nor in node_modules. Install it, or pass --mcp-binary")
    return ["node", found] if found.endswith(".js") else [found]


class Engine:
    def __init__(self, command: list[str], folder: Path) -> None:
        self._command = command
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed in close)

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            line = self._exchange(json.dumps(request).encode() + b"\n")
        except BaseException:
            self._stop()  # after a timeout or an interrupt, its late answer would pass for the next one's
            raise
        if not line.startswith(b"{"):
            self._stop()
            self._errors.seek(0)
            said = self._errors.read().decode(errors="replace").strip()[-2000:]
            raise EngineError(f"{self._command[0]} gave no answer: {said}")
        reply: dict[str, Any] = json.loads(line)
        if "error" in reply:
            raise EngineError(reply["error"])
        return reply

    def _exchange(self, request: bytes) -> bytes:
        if self._process is None:
            try:
                self._process = subprocess.Popen(
                    self._command, cwd=self._folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors
                )
            except OSError as error:
                raise EngineError(f"{self._command[0]} could not be started: {error}") from error
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(OSError):  # it has ended, and its error output says why
            self._process.stdin.write(request)
            self._process.stdin.flush()
        return self._process.stdout.readline()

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
