"""The state of the files that a run can depend on."""

from __future__ import annotations

import os
import re
import sys

from assay_changes.outline import digest

MOST_FILES = 50_000
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_NOT_INPUT = re.compile(
    r"\.(git|hg|svn|idea|vscode|tox|nox|hypothesis|coverage.*|.*_cache|DS_Store)|__pycache__|node_modules|htmlcov"
    r"|site-packages"
)
_VOLATILE = re.compile(r"ASSAY_|PYTEST_(CURRENT|VERSION|XDIST)|SSH_|TERM|TMUX|XDG_SESSION|(_|PWD|OLDPWD|SHLVL)$")


class TooLargeError(Exception):
    """Looking at every file would cost more than it saves."""


def stamp(stats: os.stat_result) -> str:
    """The change time is in it, because a tool can set the modification time back."""
    return f"{stats.st_size} {stats.st_mtime_ns} {stats.st_ctime_ns}"


def stamp_of(path: str) -> str:
    try:
        return stamp(os.stat(path))
    except OSError:
        return ""


def scan(top: str) -> dict[str, str]:
    """Each file's stamp, except for those in environments and caches."""
    found: dict[str, str] = {}
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        if folder != top and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
            continue
        if not entries:
            found[folder + os.sep] = "empty"
        for entry in entries:
            if _NOT_INPUT.fullmatch(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            elif not entry.is_dir():
                found[entry.path] = stamp_of(entry.path)
        if len(found) > MOST_FILES:
            raise TooLargeError
    return found


def content_of(path: str) -> str:
    """A hash of the file, so that touching it changes nothing. For a large file, its stamp."""
    try:
        if os.path.getsize(path) > 1 << 20:
            return stamp_of(path)
        with open(path, "rb") as file:
            return f"{digest(file.read())} {os.fstat(file.fileno()).st_mode}"
    except OSError:
        return ""


def file_of(module: object) -> str:
    try:
        path = object.__getattribute__(module, "__dict__").get("__file__")  # must not load a lazy module
    except AttributeError:
        return ""
    return path if isinstance(path, str) else ""


def environment() -> str:
    variables = sorted(item for item in os.environ.items() if not _VOLATILE.match(item[0]))
    packages = [sorted(set(os.listdir(path)) - {"__pycache__"}) for path in sys.path if is_installation(path)]
    return digest(repr([sys.version, variables, packages]).encode(errors="replace"))


def is_installation(path: str) -> bool:
    return path.endswith(("site-packages", "dist-packages")) and os.path.isdir(path)
