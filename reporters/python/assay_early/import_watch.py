"""Notes the libraries that a run imports before anything could have affected them, and serves the preloaded ones.

A standby gives up, and Assay starts cold, as soon as the run differs from what it prepared for.
"""

from __future__ import annotations

import copy
import os
import sys
import types
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, NoReturn

from assay_trace.places import file_of, is_installed, is_standard

from assay_early import cache_files, preload
from assay_early.effects import first_effect
from assay_early.stamps import stamp_of

_OWN_VARIABLES = ("PYTEST_", "ASSAY_", "PYTHONPATH")


def _variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(_OWN_VARIABLES)}


class _Revealer:
    def __init__(self, group: preload.Group) -> None:
        self._group = group

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, _placeholder: types.ModuleType) -> None:
        preload.reveal(self._group)


class ImportWatch:
    def __init__(self, path: str, top: str, send: Callable[[dict[str, Any]], None]) -> None:
        self._path, self._top, self._send = path, top + os.sep, send
        self._waiting = list(preload.groups)
        self._hidden = {name for group in self._waiting for name in group.modules}
        self._early = {name.partition(".")[0] for name in [*self._hidden, *sys.modules]} if preload.paths else set()
        self._variables, self._folder = _variables(), os.getcwd()
        self._paths_checked = set(preload.paths)
        self._seen: list[str] = []
        stored = cache_files.read(path)
        self._earlier: dict[str, Any] = stored if isinstance(stored, dict) else {}
        # By file: its stamp, and the line of its first effect.
        self._effects: dict[str, list[Any]] = {}
        self._modules_seen = set(self._hidden)
        self._own_files: set[str] = set()
        self._open = True
        self._busy = False
        self._check_shadows()
        sys.meta_path.insert(1, self)  # behind pytest's own hook, which rewrites tests and plugins

    def find_spec(self, name: str, path: Sequence[str] | None = None, _target: object = None) -> ModuleSpec | None:
        if self._busy or not (self._open or name in self._hidden):
            return None
        self._busy = True
        try:
            return self._find(name, path)
        finally:
            self._busy = False

    def _find(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        frame = sys._getframe(2)
        is_import = False
        while frame.f_back and "importlib" in frame.f_code.co_filename:
            is_import = is_import or frame.f_code.co_name == "_find_and_load_unlocked"
            frame = frame.f_back
        is_direct = is_import and (self._is_own(frame.f_code.co_filename) or "@pytest_ar" in frame.f_globals)
        if not is_direct and name not in self._hidden:
            return None
        spec = PathFinder.find_spec(name, path)
        is_library = spec is not None and "site-packages" in (spec.origin or "")
        if is_library and is_direct:
            self._open = self._open and self._is_undisturbed()
            if self._open:
                self._seen.append(name)
        if name not in self._hidden or not is_import:
            return None
        group = self._waiting[0]
        if not (spec and self._open and is_direct and name == group.name and not self._are_rewritten(group)):
            self._give_up()
        if spec.origin != file_of(group.modules[name]) or not preload.can_replay_warnings(group):
            self._give_up()
        self._check_shadows()
        self._hidden -= self._waiting.pop(0).modules.keys()
        spec = copy.copy(spec)
        spec.loader = _Revealer(group)  # ty: ignore[invalid-assignment]
        return spec

    def _is_own(self, path: str) -> bool:
        return path.startswith(self._top) and path.endswith(".py") and not is_installed(path) and not is_standard(path)

    def _is_undisturbed(self) -> bool:
        """Whether no project code that has run so far did more than define names."""
        is_measured = sys.gettrace() or (hasattr(sys, "monitoring") and sys.monitoring.get_tool(1))
        if is_measured or _variables() != self._variables or os.getcwd() != self._folder:
            return False
        reached: dict[str, int] = {}
        frame: types.FrameType | None = sys._getframe()
        while frame:
            if self._is_own(frame.f_code.co_filename):
                if frame.f_code.co_name != "<module>":
                    return False
                reached[frame.f_code.co_filename] = frame.f_lineno
            frame = frame.f_back
        new = sys.modules.keys() - self._modules_seen
        self._modules_seen |= new
        self._own_files.update(filter(self._is_own, (file_of(sys.modules.get(name)) for name in new)))
        for path in {*reached, *self._own_files}:
            if path not in self._effects:
                stamp, known = stamp_of(path), self._earlier.get("effects", {}).get(path)
                self._effects[path] = known if known and known[0] == stamp else [stamp, first_effect(path)]
            effect = self._effects[path][1]
            if effect and effect <= reached.get(path, effect):
                return False
        return True

    def _are_rewritten(self, group: preload.Group) -> bool:
        marked = {name for hook in sys.meta_path for name in getattr(hook, "_must_rewrite", ())}
        return any(name in marked or name.partition(".")[0] in marked for name in group.modules)

    def _check_shadows(self) -> None:
        """A project file may now stand in for a module that was loaded early."""
        for folder in {*sys.path} - self._paths_checked if self._early else ():
            self._paths_checked.add(folder)
            for entry in os.listdir(folder) if os.path.isdir(folder) else ():
                name, _, ending = entry.partition(".")
                marker = os.path.join(folder, entry, "__init__.py")
                is_module = ending.endswith(("py", "so", "pyd")) or os.path.isfile(marker)
                if name in self._early and is_module and name != "__main__":
                    self._give_up()

    def _give_up(self) -> NoReturn:
        self._remember(self._seen[: len(preload.groups) - len(self._waiting)], refused=True)
        self._send({"type": "stale"})
        os._exit(1)

    def pytest_collection_finish(self) -> None:
        self._finish()

    def pytest_sessionfinish(self) -> None:
        self._finish()

    def _finish(self) -> None:
        if self not in sys.meta_path:
            return
        # A library that this run never asked for may have changed others as it loaded.
        if self._waiting:
            self._give_up()
        self._check_shadows()
        sys.meta_path.remove(self)
        self._remember(self._seen, refused=False)

    def _remember(self, names: list[str], refused: bool) -> None:
        """A standby prepares for what the last two runs began with. After a miss, it stays cautious for a while."""
        stored = cache_files.read(self._path)
        earlier: dict[str, Any] = stored if isinstance(stored, dict) else {}
        last = earlier.get("last", names)
        common = names[: next((at for at, pair in enumerate(zip(names, last)) if pair[0] != pair[1]), len(last))]
        caution = 10 if refused else max(earlier.get("caution", 0) - 1, 0)
        if caution and not refused:
            common = common[: len(earlier.get("next", ()))]
        updated = {**earlier, "last": names, "next": common, "caution": caution, "effects": self._effects}
        if updated != earlier:
            cache_files.write(self._path, updated)
