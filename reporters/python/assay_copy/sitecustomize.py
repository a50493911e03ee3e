"""Makes each Python that starts in a copy of the repository import the copy, whatever an editable install says.

It also notes what may reach the work tree all the same: a file opened there, or a child started without this module.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import json
import os
import re
import sys
from collections.abc import Sequence
from os import close as _close
from os import open as _open
from os import write as _write
from typing import Any

_TOP, _COPY, _ESCAPES = json.loads(os.environ.get("ASSAY_COPY", '["", "", ""]'))
_OWN_FINDERS = ("_frozen", "_distutils", "_virtualenv")
_HERE = os.path.dirname(__file__)
# The places of a command's words and variables among the arguments of each audit event.
_STARTS = {
    "subprocess.Popen": (1, 3),
    "os.exec": (1, 2),
    "os.posix_spawn": (1, 2),
    "os.spawn": (2, 3),
    "os.system": (0, 9),
}
_PROBES = ("ctypes.util", "platform", "uuid")
_DROPS_VARIABLES = r"PYTHONPATH|\benv +(-i?|--ignore-environment) |python[\w.]* +(-\w+ +)*-[a-zA-Z]*[IE]"
_ENVIRONMENTS = tuple(os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix))


def _in_copy(path: str) -> str:
    real = os.path.realpath(path) + os.sep
    is_installed = "site-packages" in real or any(
        real.startswith(each) and each.startswith(_TOP + os.sep) for each in _ENVIRONMENTS
    )
    if not os.path.isabs(path) or is_installed or not real.startswith(_TOP + os.sep):
        return path
    return _COPY + real[len(_TOP) : -1]


class _CopyFinder:
    """Stands in for a finder that an install has added, and moves its answers."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> Any:
        spec = self._finder.find_spec(name, path, target)
        if not spec or not spec.origin or (origin := _in_copy(spec.origin)) == spec.origin:
            return spec
        return importlib.util.spec_from_file_location(name, origin) if os.path.isfile(origin) else None


def _note(path: str) -> None:
    """With no path, it is a child."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "")
    # Tests may have replaced `open`.
    descriptor = _open(_ESCAPES, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    _write(descriptor, (json.dumps([test, path]) + "\n").encode())
    _close(descriptor)


def _text(word: Any) -> str:
    return os.fsdecode(word) if isinstance(word, (bytes, os.PathLike)) else str(word)


def _keeps_this_module(words: Any, given: Any) -> bool:
    variables = {_text(name): _text(value) for name, value in (os.environ if given is None else given).items()}
    command = " ".join(map(_text, words)) if isinstance(words, (list, tuple)) else _text(words)
    is_found = "ASSAY_COPY" in variables and _HERE in variables.get("PYTHONPATH", "").split(os.pathsep)
    return is_found and not re.search(_DROPS_VARIABLES, command)


def _is_system_probe() -> bool:
    """The standard library starts programs such as ldconfig with variables of its own, as trio's import makes it do."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, "subprocess"):
        frame = frame.f_back
    return frame.f_globals.get("__name__") in _PROBES


def _note_if_in_work_tree(path: str) -> None:
    if path.startswith(_TOP + os.sep) and "site-packages" not in path and _in_copy(path) != path:
        _note(path)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        _note_if_in_work_tree(_text(arguments[0]))
    elif event in _STARTS:
        words, variables = (arguments[at] if at < len(arguments) else None for at in _STARTS[event])
        for word in words if isinstance(words, (list, tuple)) else [words]:
            for path in re.findall(re.escape(_TOP + os.sep) + r"""[^\s"';]*""", _text(word)):
                _note_if_in_work_tree(path)
        if _IS_EDITABLE and not _keeps_this_module(words, variables) and not _is_system_probe():
            _note("")


def _run_the_next() -> None:
    """This file hides any other of its name."""
    others = [folder for folder in sys.path if folder != _HERE]
    spec = importlib.machinery.PathFinder.find_spec(__name__, others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if _TOP:
    _IS_EDITABLE = any(_in_copy(folder) != folder for folder in sys.path) or any(
        not each.__module__.startswith(_OWN_FINDERS) for each in sys.meta_path
    )
    sys.addaudithook(_audit)
    sys.path[:] = [_in_copy(folder) for folder in sys.path]
    sys.meta_path[:] = [
        each if each.__module__.startswith(_OWN_FINDERS) else _CopyFinder(each) for each in sys.meta_path
    ]
_run_the_next()
