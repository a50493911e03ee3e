"""Imports libraries in the order of the last runs, then hides them until the run asks for each in that same order."""

from __future__ import annotations

import importlib
import os
import sys
import types
import warnings
from typing import Any, NamedTuple

from assay_trace.places import STANDARD_LIBRARY, file_of

_MOST_MEMORY_KB = 1024 * 1024


class Group(NamedTuple):
    """The modules that one import statement brought in, and the warning filters and warnings that they added."""

    name: str
    modules: dict[str, types.ModuleType]
    filters: list[Any]
    raised: list[warnings.WarningMessage]


class UnsafeError(Exception):
    """Importing this library early is not the same as importing it late."""


# Set by the standby, for the plugin.
groups: list[Group] = []
paths: set[str] = set()
# A cycle that the standby freezes, so no collection ever frees it.
_never_freed: list[Any] = [groups]
_never_freed.append(_never_freed)


def load(name: str, printed: Any) -> Group:
    """`printed` is the file that takes this process's output."""
    before, environment, folder, paths = set(sys.modules), dict(os.environ), os.getcwd(), list(sys.path)
    try:
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always")
            filters = list(warnings.filters)
            importlib.import_module(name)
            added = [each for each in warnings.filters if each not in filters]
    except BaseException as error:
        raise UnsafeError from error
    sys.stdout.flush()
    new = {each: sys.modules[each] for each in sys.modules.keys() - before}
    files = filter(None, map(file_of, new.values()))
    is_foreign = any("site-packages" not in path and not path.startswith(STANDARD_LIBRARY) for path in files)
    has_acted = (environment, folder, paths) != (dict(os.environ), os.getcwd(), sys.path)
    if is_foreign or has_acted or name not in new or os.fstat(printed.fileno()).st_size or _is_too_large():
        raise UnsafeError
    packages = {each.partition(".")[0] for each, module in new.items() if "site-packages" in file_of(module)}
    packages.add(name.partition(".")[0])
    modules = {each: module for each, module in new.items() if each.partition(".")[0] in packages}
    return Group(name, modules, added, raised)


def _is_too_large() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    units_per_kb = 1024 if sys.platform == "darwin" else 1
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > _MOST_MEMORY_KB * units_per_kb


def hide(group: Group) -> None:
    for name, module in group.modules.items():
        del sys.modules[name]
        parent, _, child = name.rpartition(".")
        # `from parent import child` would not ask for a module that is already an attribute.
        if parent not in group.modules and parent in sys.modules and vars(sys.modules[parent]).get(child) is module:
            delattr(sys.modules[parent], child)


def can_replay_warnings(group: Group) -> bool:
    """A warning that is an error would have cut the import short."""
    errors = tuple(category for action, _, category, _, _ in warnings.filters if action == "error")
    return not any(issubclass(each.category, errors) for each in group.raised)


def reveal(group: Group) -> None:
    for each in group.raised:
        module = next((name for name, loaded in group.modules.items() if file_of(loaded) == each.filename), group.name)
        warnings.warn_explicit(each.message, each.category, each.filename, each.lineno, module)
    sys.modules.update(group.modules)
    for name, module in group.modules.items():
        parent, _, child = name.rpartition(".")
        if parent not in group.modules and parent in sys.modules:
            vars(sys.modules[parent]).setdefault(child, module)
    for action, message, category, module, line in reversed(group.filters):
        warnings.filterwarnings(action, getattr(message, "pattern", ""), category, getattr(module, "pattern", ""), line)


def skip_teardown() -> None:
    """Python takes apart every module in `sys.modules` as it exits, which for large libraries outlasts a test."""
    for name in (name for group in groups for name in group.modules):
        sys.modules.pop(name, None)
