"""A process started before its run: `python assay_standby.py IMPORTS_FILE`.

It imports pytest and the libraries that the last runs began with, waits for one job on standard input, and then is
`python -m pytest`. No project code is loaded before that.
"""

from __future__ import annotations

import atexit
import gc
import importlib
import json
import os
import runpy
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import assay_loader  # noqa: F401  # isort: split
from assay_early import cache_files, preload
from assay_early.stamps import stamp_of
from assay_trace.places import file_of, is_installed

_ALWAYS_NEEDED = (
    *("assay_pytest.recording", "assay_early.import_watch", "assay_shared.measuring", "assay_pytest.reporter"),
    *("importlib.metadata", "pdb", "unittest", "faulthandler", "tracemalloc", "tomllib"),
)


def prepare(imports_file: str) -> None:
    import _pytest.config

    for name in [*_ALWAYS_NEEDED, *(f"_pytest.{plugin}" for plugin in _pytest.config.default_plugins)]:
        if name != "tomllib" or sys.version_info >= (3, 11):
            importlib.import_module(name)
    _pytest.config.get_config()  # thrown away: it fills Python's own caches
    stored = cache_files.read(imports_file)
    known: dict[str, Any] = stored if isinstance(stored, dict) else {}
    with tempfile.TemporaryFile() as printed:
        for descriptor in (1, 2):
            os.dup2(printed.fileno(), descriptor)
        for name in known.get("next", ()):
            if name in known.get("unsafe", ()):
                break
            try:
                preload.groups.append(preload.load(name, printed))
            except preload.UnsafeError:
                # It cannot be unloaded, so this process is of no use.
                cache_files.write(imports_file, {**known, "unsafe": [*known.get("unsafe", ()), name]})
                os._exit(1)


def serve(job: dict[str, Any]) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    output = os.open(job["output"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    for descriptor in (1, 2):
        os.dup2(output, descriptor)
    os.environ["ASSAY_SETTINGS"] = job["settings"]
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = os.getcwd()
    importlib.invalidate_caches()
    sys.argv[1:] = job["args"]
    sys.orig_argv = [sys.executable, "-m", "pytest", *job["args"]]  # ty: ignore[unresolved-attribute]
    runpy.run_module("pytest", run_name="__main__", alter_sys=True)


def main() -> None:
    started = _now()
    atexit.register(preload.skip_teardown)  # the first to be registered is the last to run
    listing = sorted(os.listdir())
    settings = _files_read_by(lambda: prepare(sys.argv[1]))
    files = {path for path in map(file_of, list(sys.modules.values())) if "site-packages" in path}
    folders = {path: stamp_of(path) for path in sys.path if is_installed(path)}
    for group in reversed(preload.groups):
        preload.hide(group)
    preload.paths = set(sys.path)
    tempfile.tempdir = None  # a test may set TMPDIR
    # The collector need not look at all this again, which also makes the exit quick.
    gc.collect()
    gc.freeze()
    job = json.loads(sys.stdin.buffer.readline())
    is_changed = any(stamp_of(path) != stamp for path, stamp in {**folders, **settings}.items())
    # A library may have looked for its settings in the working folder.
    is_changed = is_changed or (bool(preload.groups) and sorted(os.listdir()) != listing)
    if is_changed or any(os.stat(path).st_ctime_ns >= started for path in files):
        os._exit(1)
    serve(job)


def _files_read_by(work: Callable[[], None]) -> dict[str, str]:
    """The stamps of those, such as a matplotlibrc, that are not code."""
    stamps: dict[str, str] = {}
    watching = True

    def note(event: str, args: tuple[Any, ...]) -> None:
        if watching and event == "open" and type(args[0]) is not int and not args[2] & (os.O_WRONLY | os.O_RDWR):
            path = os.fsdecode(args[0])
            if not path.endswith((".py", ".pyc")) and not path.startswith(("/proc/", "/sys/", "/dev/")):
                stamps.setdefault(path, stamp_of(path))

    sys.addaudithook(note)
    work()
    watching = False
    return stamps


def _now() -> int:
    """By the clock that stamps files, which lags the system's."""
    with tempfile.TemporaryFile() as file:
        return os.fstat(file.fileno()).st_ctime_ns


if __name__ == "__main__":
    main()
