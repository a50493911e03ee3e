"""Tells Assay what one process saw, and asks it which tests to leave out. See `TraceEvent` in protocol/uses.ts."""

from __future__ import annotations

import contextlib
import gc
import sys
from collections.abc import Callable, Iterable, Iterator
from json import loads
from time import perf_counter, sleep
from typing import Any

from assay_shared.settings import OWN_CODE, RecordSettings
from assay_shared.unpatched import open, os

from assay_trace.aliases import Aliases, Found, lending
from assay_trace.inputs import Inputs
from assay_trace.names import Names
from assay_trace.outline import outline_of
from assay_trace.places import Places, file_of, is_installed, is_standard
from assay_trace.state import PROCESS, Process, State
from assay_trace.tracer import SESSION, Tracer
from assay_trace.values import Fingerprint

# Looks that find no altered state may take this long, and this share of the run. Past that, a few tests share one.
_STATE_SECONDS = 0.1
_STATE_SHARE = 0.02
_MOST_SHARING = 40
# Once looking has taken this long, and more than this share of the run, a record costs more than it can save.
_HOPELESS_SECONDS = 10
_HOPELESS_SHARE = 0.7
_GAVE_UP = "Assay kept no record of this run: watching the state that these tests share takes too long."


class Watch:
    """It begins before any of the project's code is imported."""

    def __init__(self, settings: RecordSettings, scratch: str, send: Callable[[dict[str, Any]], None]) -> None:
        self.selects = settings["selects"]
        self.places = Places(settings["top"])
        self.tracer = Tracer(self.places)
        self.inputs = Inputs(self.places, self.tracer)
        self.names = Names(self.places)
        self._process = Process()
        self.state = State(self.names, self._process)
        self.aliases = Aliases({}, set())
        self._scratch, self._send = scratch, send
        self._to_outline, self._outlined = set(settings["changed"]), set(settings["outlined"])
        self._questions = 0
        self._test_files: list[str] = []
        self._sent_lines: set[object] = set()
        self._module_count = 0
        self._writes: list[tuple[list[str], str, str]] = []
        self._unchecked: list[str] = []
        # Set where the running test is likely to have altered something.
        self.is_look_due = False
        self._test = SESSION
        self._threads: dict[int, str] = {}
        self._started, self._spent, self._spent_in_all = perf_counter(), 0.0, 0.0
        self._has_given_up = False
        # The runner itself uses these, and they ran unseen.
        for file in self.places.modules():
            self.tracer.note("read", file)

    @contextlib.contextmanager
    def _unobserved(self) -> Iterator[None]:
        was_on, self.inputs.is_active = gc.isenabled(), False
        gc.disable()
        try:
            yield
        finally:
            self.inputs.is_active = True
            if was_on:
                gc.enable()

    def _ask(self, event: dict[str, Any]) -> Any:
        """Every worker gets the answer that the first one got."""
        self._questions += 1
        self._send({**event, "question": self._questions})
        while self.selects:
            try:
                with open(os.path.join(self._scratch, f"answer-{self._questions}"), "rb") as file:
                    return loads(file.read())
            except FileNotFoundError:
                sleep(0.001)
        return []

    def imported(self, test_files: Iterable[str], plugins: dict[str, list[str]] | None = None) -> set[str]:
        """For when every test file is imported. Gives those whose tests need not be collected."""
        with self._unobserved():
            self._test_files = list(test_files)
            self.state.settle_process()
            found = self._watch_new_modules()
            self.state.test_files = set(self._test_files) - lending(found, set(self._test_files))
            self.aliases = Aliases(found, self.state.test_files)
            held = {
                each for names in found.values() for _, value in names.values() if value.mutable for each in value.holds
            }
            names = {file: _described(file, each, held) for file, each in found.items()}
            names[""] = {PROCESS[1:]: ["v" + self._process.fingerprint(with_path=False)], **(plugins or {})}
            event: dict[str, Any] = {"type": "imported", "names": names, "byModule": not self.tracer.follows_calls}
            event.update(aliases=self.aliases.in_tests, testFiles=self._test_files)
            return set(self._ask({**event, **self._findings()}))

    def collected(self, files: Iterable[str], tests: list[tuple[str, str, str]]) -> set[str]:
        """Each test is its file, its name and a hash of how it is set up. Gives the tests to leave out."""
        with self._unobserved():
            self._look_at_state([SESSION], self.state.test_files)
            return set(self._ask({"type": "collected", "files": list(files), "tests": tests}))

    @contextlib.contextmanager
    def test(self, file: str, name: str) -> Iterator[None]:
        owner = self._test = f"test\0{file}\0{name}"
        self.tracer.enter(owner, owner)
        # A thread that an earlier test started still holds what that test worked out.
        for thread in self.tracer.note_other_threads():
            self.tracer.note(self._threads.get(thread, SESSION))
        try:
            yield
        finally:
            self._threads = {thread: self._threads.get(thread, owner) for thread in self.tracer.note_other_threads()}
            self.tracer.leave(owner)
            self._unchecked.append(owner)
            if not self._has_given_up:
                self._look_if_due(file)

    def _look_if_due(self, file: str) -> None:
        now, written = perf_counter(), len(self._writes)
        if (
            self._spent < _STATE_SECONDS + _STATE_SHARE * (now - self._started)
            or len(self._unchecked) >= _MOST_SHARING
            or self.is_look_due
            or self._module_count != len(sys.modules)
            or self.state.may_have_changed(file)
        ):
            self.look_at_state()
            self._spent += perf_counter() - now if len(self._writes) == written else 0
        self._spent_in_all += perf_counter() - now
        if self._spent_in_all > max(_HOPELESS_SECONDS, _HOPELESS_SHARE * (perf_counter() - self._started)):
            self._has_given_up = True
            self._send({"type": "note", "message": _GAVE_UP})

    def end_fixture(self, owner: str) -> None:
        """Its teardown may alter its value, which no test will see."""
        with self._unobserved():
            if value := self.state.remove_fixture(owner):
                self._writes.append(([*self._unchecked, self._test], f"\0{owner}", value))

    def look_after_teardown(self) -> None:
        """For a teardown that is no part of a test. What it leaves counts as the last test's doing."""
        self._unchecked = self._unchecked or ([] if self._test == SESSION else [self._test])
        self.look_at_state()

    def look_at_state(self) -> None:
        tests, self._unchecked, self.is_look_due = self._unchecked, [], False
        if tests and not self._has_given_up:
            with self._unobserved():
                self._look_at_state(tests, {each.split("\0")[1] for each in tests})

    def _look_at_state(self, writers: list[str], test_files: set[str]) -> None:
        altered = self.state.altered(test_files)
        # Nothing saw a module between its import and the end of the test, so the test may have altered any of it.
        for file, names in self._watch_new_modules().items():
            for name, (kind, value) in names.items():
                is_data = kind == "v" and not value.holds
                if not name.endswith("__") and (
                    is_data or any(type(each) is not dict or each for each in value.mutable)
                ):
                    altered[f"{file}\0{name}"] = "?" if value.is_opaque else value.hash
        self._writes += [(writers, name, value) for name, value in altered.items()]

    def _watch_new_modules(self) -> Found:
        if self._module_count == len(sys.modules):
            return {}
        self._module_count = len(sys.modules)
        new = {file: module for file, module in self.places.modules().items() if not self.state.has(file)}
        scopes = {file: self.names.scopes_of(file, module) for file, module in new.items()}
        return {file: self.state.add(each) for file, each in scopes.items()}

    def finish(self, **facts: Any) -> None:
        self.look_at_state()
        is_whole = self.tracer.stop() and not self._has_given_up
        with self._unobserved():
            for path in {file_of(module) for module in list(sys.modules.values())}:
                if path and not is_standard(path) and not path.startswith(OWN_CODE) and not self.places.source(path):
                    self.tracer.session[f"read\0{os.path.abspath(path)}"] = 1
            self.tracer.session.update({f"list\0{path}": 1 for path in sys.path if is_installed(str(path))})
            holds = {name: list(self.state.holds.get(name, ())) for _, name, _ in self._writes}
            state = {"writes": self._writes, "hidden": list(self.state.hidden), "holds": holds}
            event = {"type": "reached", "isWhole": is_whole, "written": list(self.inputs.written), **state, **facts}
            self._send({**event, **self._findings()})
        self.inputs.is_active = False

    def _findings(self) -> dict[str, Any]:
        """What each owner has reached so far, and the outlines that Assay lacks."""
        self.inputs.finish()
        code = {key: (self.places.source(each.co_filename), each) for key, each in list(self.tracer.code.items())}
        loaded = {*self.places.modules(), *(file for file, _ in code.values() if file)}
        files, self._to_outline = self._to_outline, set()
        outlines = {file: outline_of(file, file in files) for file in files | (loaded - self._outlined)}
        self._outlined.update(outlines)
        sets: dict[tuple[Any, ...], int] = {}
        owners: dict[str, int] = {}
        lines: dict[str, list[int]] = {}
        for owner, notes in list(self.tracer.notes.items()):
            if type(owner) is not tuple:
                owners[owner] = sets.setdefault(tuple(notes), len(sets))
            elif notes or owner not in self._sent_lines:
                self._sent_lines.add(owner)
                lines.setdefault(owner[0], []).extend((owner[1], sets.setdefault(tuple(notes), len(sets))))
        used = {each for keys in sets for each in keys}
        places = {
            key: (file, each.co_firstlineno, each.co_name[0] != "<")
            for key, (file, each) in code.items()
            if key in used
        }
        return {"outlines": outlines, "reach": {"code": places, "sets": list(sets), "owners": owners, "lines": lines}}


def _described(file: str, names: dict[str, tuple[str, Fingerprint]], held: set[str]) -> dict[str, list[str]]:
    def kind_of(name: str, kind: str, value: Fingerprint) -> str:
        if value.is_opaque or (value.is_partial and kind == "v"):
            return "?" if value.is_opaque else "~"
        return "f" if kind == "b" and f"{file}\0{name}" in held else kind

    return {name: [kind_of(name, kind, value) + value.hash, *value.holds] for name, (kind, value) in names.items()}
