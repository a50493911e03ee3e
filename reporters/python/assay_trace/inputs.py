"""Notes the files, folders, modules and processes that the running code uses."""

from __future__ import annotations

import functools
import os as public_os
import re
import sys
import tempfile
import types
import weakref
from typing import Any

from assay_shared.settings import OWN_CODE
from assay_shared.unpatched import os

from assay_trace import plain_programs
from assay_trace.places import RUNNER, Places, file_of, is_installed, is_standard
from assay_trace.tracer import Notes, Tracer
from assay_trace.values import codes_in, is_generated

ANY = "any"
_STARTS_CHILD = {
    *("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"),
    "_winapi.CreateProcess",
}
_LISTS = {"os.listdir", "os.scandir"}
# Each with the place of the path among its arguments.
_WRITES = {
    **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir", "os.utime", "os.chmod"), 0),
    **dict.fromkeys(("os.rename", "os.symlink", "os.link"), 1),
}
_EVENTS = {"open", "exec", "sqlite3.connect", *_STARTS_CHILD, *_LISTS, *_WRITES}
_WRITES_METHODS = re.compile(r"[\\/](dataclasses|collections[\\/]__init__)\.py$")
# They look for modules, or read source for a report.
_UNCONCERNED = re.compile(
    r"importlib\._boot|importlib[\\/_]metadata|zipimport|[\\/](_py_warnings|warnings|traceback|pdb|bdb)\.py$"
)
# The parts of the standard library that are known to keep nothing of what they read.
_FORGETFUL = re.compile(
    r"[\\/ ](os|io|(generic|posix|nt)path|pathlib|shutil|glob|codecs|tokenize|inspect|configparser|filecmp|fileinput"
    r"|tempfile|contextlib|functools|zipfile|tarfile|gzip|bz2|lzma|xml|sqlite3|wave|pkgutil|runpy|doctest|importlib"
    r"|threading|concurrent|asyncio)\b"
)


class _Looking:
    """Stands in for `os.stat` and its kin, which raise no audit event. Like them, it does not bind as a method."""

    def __init__(self, original: Any, module: str, note: Any) -> None:
        functools.update_wrapper(self, original)
        self.__module__ = module
        self._original, self._note = original, note

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if args and kwargs.get("dir_fd") is None:
            self._note("stat", args[0])
        return self._original(*args, **kwargs)

    def __reduce__(self) -> str:
        return self._original.__name__

    def __repr__(self) -> str:
        return repr(self._original)


def _is_running(child: Any) -> bool:
    """`returncode` is set only by a wait. This asks the system, and leaves the reaping to the project's code."""
    if getattr(child, "returncode", 0) is not None or not child.pid:
        return False
    try:
        return not hasattr(os, "waitid") or not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False


class Inputs:
    def __init__(self, places: Places, tracer: Tracer) -> None:
        self.written: set[str] = set()
        self.is_active = True
        self._places = places
        self._tracer = tracer
        self._elsewhere = tuple(
            each + os.sep for each in (os.path.realpath(tempfile.gettempdir()), "/proc", "/sys", "/dev")
        )
        tempfile.tempdir = None  # a conftest may yet set TMPDIR
        # By file: the notes of the owner that last wrote it anew.
        self._makers: dict[str, Notes] = {}
        self._imported_by_name: list[tuple[Notes, str]] = []
        self._children: list[weakref.ref[Any]] = []
        tracer.on_import = self._importing
        tracer.on_enter = self._note_children

        # Python calls it for every id(), and calls a plain function far sooner than a method.
        def audit(event: str, args: tuple[Any, ...]) -> None:
            if event in _EVENTS and self.is_active:
                self._audit(event, args, sys._getframe(1))

        sys.addaudithook(audit)
        self._watch_lookups()

    def _watch_lookups(self) -> None:
        accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)  # before Python 3.11
        for owner, names in [(public_os, "stat lstat access"), (public_os.path, "exists lexists isfile isdir")]:
            for name in names.split():
                original = getattr(owner, name)
                if type(original) is not types.BuiltinFunctionType:
                    continue
                looking = _Looking(original, owner.__name__, self._used)
                for each in (owner, accessor):
                    if getattr(each, name, None) is original:
                        setattr(each, name, looking)
                for kind in ("fd", "dir_fd", "follow_symlinks", "effective_ids"):
                    supported = getattr(public_os, f"supports_{kind}")
                    supported.update([looking] if original in supported else [])

    def finish(self) -> None:
        for notes, name in self._imported_by_name:
            if file := self._places.source(file_of(sys.modules.get(name))):
                notes[f"members\0{file}"] = notes[f"module\0{file}"] = 1
        self._imported_by_name.clear()
        # A pool's processes start unseen, and serve later tests too.
        if any(name.startswith("multiprocessing.popen_") for name in list(sys.modules)):
            self._tracer.session[ANY] = 1

    def _audit(self, event: str, args: tuple[Any, ...], frame: types.FrameType) -> None:
        if event == "open":
            if not frame.f_code.co_name.startswith("_rmtree"):  # its names start from another folder
                self._opened(args[0], args[2])
        elif event == "exec":
            self._executing(args[0], frame)
        elif event in _LISTS:
            self._used("list", "." if args[0] is None else args[0])
        elif event == "sqlite3.connect":
            self._used("read", re.sub(r"^file:(//)?|\?.*", "", args[0]) if type(args[0]) is str else args[0])
        elif event in _WRITES:
            if args[-1] in (-1, None):  # the descriptor of the folder that a name starts from
                self.written.update(filter(None, [self._path(args[_WRITES[event]])]))
        else:
            self._start_child(plain_programs.files_named(event, args), frame)

    def _path(self, given: Any) -> str | None:
        """Nothing for what is no input: installed code, temporary files and bytecode."""
        try:
            is_plain = type(given) in (str, bytes) or type(given).__module__.startswith(("pathlib", "posix", "nt"))
            path = os.path.abspath(os.fsdecode(given if is_plain else vars(given)["strpath"]))
        except (OSError, TypeError, ValueError, KeyError):
            return None
        if "__pycache__" in path or "\0" in path or is_installed(path) or is_standard(path):
            return None
        is_own = (path + os.sep).startswith(self._places.top)
        return path if is_own or not (path + os.sep).startswith(self._elsewhere) else None

    def _opened(self, given: Any, flags: int) -> None:
        is_writing = flags & (os.O_WRONLY | os.O_RDWR)
        if is_writing and (path := self._path(given)):
            self.written.add(path)
            self._tracer.note("wrote", path)
            if flags & (os.O_TRUNC | os.O_EXCL):
                self._makers[path] = self._tracer.current
        if not flags & os.O_WRONLY:
            self._used("read", given)

    def _used(self, how: str, given: Any) -> None:
        path = self._path(given) if self.is_active else None
        notes = self._tracer.current
        if not path or self._makers.get(path) is notes:
            return
        is_source, is_by_library = path.endswith(".py"), False
        frame: types.FrameType | None = sys._getframe(1)
        while frame and frame.f_code.co_filename.startswith(OWN_CODE):
            frame = frame.f_back
        while frame and not self._places.source(reader := frame.f_code.co_filename):
            if reader.startswith(OWN_CODE) or (_UNCONCERNED.search(reader) and frame.f_code.co_name != "get_data"):
                return
            if RUNNER.search(reader):
                # The runner looks for tests, but a plugin may look for its own input, as Django does for migrations.
                is_input = is_by_library and (how == "list" or self._tracer.running is not self._tracer.session)
                if is_source or not (how == "read" or is_input):
                    return
                break
            if is_source and reader.endswith("inspect.py"):
                how = "read"  # linecache has it, and only checks that it is the same
            elif not is_source and (is_installed(reader) or not _FORGETFUL.search(reader)):
                notes = self._tracer.session  # a library may keep what it finds
                is_by_library |= is_installed(reader)
            frame = frame.f_back
        notes[f"{how}\0{path}"] = 1

    def _importer(self, frame: types.FrameType | None) -> str:
        while frame and re.search(r"importlib|runpy|pkgutil|_pytest[\\/]assertion", frame.f_code.co_filename):
            frame = frame.f_back
        return frame.f_code.co_filename if frame else ""

    def _executing(self, code: Any, frame: types.FrameType) -> None:
        if type(code) is not types.CodeType:
            return
        file = self._places.source(code.co_filename)
        if not file:
            self._executing_text(code, frame)
            return
        if self._tracer.running is not self._tracer.session:
            self._tracer.running[f"module\0{file}"] = 1
        importer = self._importer(frame)
        is_imported = frame.f_back and frame.f_back.f_back and frame.f_back.f_back.f_code.co_name == "_load_unlocked"
        if is_installed(importer) and not RUNNER.search(importer) and not self._is_only_a_parent(frame):
            self._tracer.session[f"members\0{file}"] = self._tracer.session[f"module\0{file}"] = 1
        elif not is_imported and self._places.source(importer):
            self._tracer.note("members", file)

    def _executing_text(self, code: types.CodeType, frame: types.FrameType) -> None:
        """A doctest or an `eval` may read any name that it spells. At top level, comparing names shows the result."""
        tracer = self._tracer
        is_in_test = tracer.current is tracer.running and tracer.running is not tracer.session
        is_own_text = is_generated(code) and not _WRITES_METHODS.search(frame.f_code.co_filename)
        if is_in_test and is_own_text and not self._places.is_loading_library(frame):
            for each in codes_in(code):
                marks = ("&.", "@.") if ("*",) in each.co_consts else ("&.",)
                parts = {part for name in each.co_names for part in name.split(".")}
                tracer.current.update({mark + part: 1 for mark in marks for part in parts})

    def _is_only_a_parent(self, frame: types.FrameType | None) -> bool:
        """Whether a package is being imported on the way to a module inside it."""
        names = []
        while frame and "importlib" in frame.f_code.co_filename:
            names.append(frame.f_code.co_name)
            frame = frame.f_back
        return names.count("_find_and_load_unlocked") > 1

    def _importing(self, frame: types.FrameType) -> None:
        """Whoever imports a module by a name that is worked out may read any of its names in the same way."""
        name, importer = frame.f_locals["name"], self._importer(frame)
        if type(name) is not str or not self.is_active or importer.startswith(OWN_CODE):
            return
        if RUNNER.search(importer) and not importer.endswith("mock.py"):
            return
        if frame.f_back and frame.f_back.f_code.co_name not in ("import_module", "__import__"):
            return
        if frame.f_locals["level"] and type(frame.f_locals["package"]) is str:
            name = f"{frame.f_locals['package'].rsplit('.', frame.f_locals['level'] - 1)[0]}.{name}"
        notes = self._tracer.session if is_installed(importer) else self._tracer.current
        if f"imports\0{name}" not in notes:
            notes[f"imports\0{name}"] = 1
            self._imported_by_name.append((notes, name))

    def _start_child(self, named: list[str] | None, frame: types.FrameType | None) -> None:
        """A child may use any project file, unless a library starts it for itself, as it loads or between tests."""
        if named is not None:
            for path in named:
                self._used("read", path)
            return
        child = frame.f_locals.get("self") if frame and frame.f_code.co_name == "_execute_child" else None
        while frame and not self._places.source(frame.f_code.co_filename):
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return
            frame = frame.f_back
        if frame or self._tracer.current is not self._tracer.session:
            self._tracer.note(ANY)
        # Tests request a shared fixture to use its server, but any test may write to a worker's pipe.
        if child is not None and (self._tracer.is_in_test or (frame and getattr(child, "stdin", None))):
            self._children.append(weakref.ref(child))

    def _note_children(self) -> None:
        """A child that a test or fixture left running may serve the tests after it."""
        self._children = [each for each in self._children if _is_running(each())]
        if self._children:
            self._tracer.note(ANY)
