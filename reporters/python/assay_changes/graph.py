"""Turns a tracer's notes into edges between names.

A name is `FILE\\0PART` for a function, `module\\0FILE`, `read\\0FILE`, `fixture\\0NAME`,
`closure\\0FILE\\0PART`, `child` or `session`.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator

from assay_changes.outline import MODULE, Outline
from assay_changes.tracer import SESSION, Tracer, closure_of
from assay_changes.tree import STANDARD_LIBRARY, file_of

ANY_MODULE = "any module"


def module(file: str) -> str:
    return f"module\0{file}"


def loaded_modules(tracer: Tracer) -> tuple[dict[str, str], list[str]]:
    """The project's modules by name, and the files of all others that are not Python's own."""
    own, installed = {}, []
    for name, loaded in list(sys.modules.items()):
        path = file_of(loaded)
        if not path or (path.startswith(STANDARD_LIBRARY) and "site-packages" not in path):
            continue
        file = tracer.project_file(path)
        if file:
            own[name] = file
        else:
            installed.append(path)
    return own, installed


def edges_of(
    tracer: Tracer, modules: dict[str, str], test_files: set[str], outline: Callable[[str], Outline | None]
) -> dict[str, set[str]]:
    edges = {owner: {tracer.names.get(key, key) for key in list(notes)} for owner, notes in list(tracer.notes.items())}
    for name in tracer.names.values():
        if closure_of(name) in edges and ".<locals>." in name:
            edges[name] = {closure_of(name), module(name.partition("\0")[0])}
    names_of: dict[str, list[str]] = {file: [] for file in test_files}
    for name in tracer.names.values():
        names_of.setdefault(name.partition("\0")[0], [])
    for name, file in modules.items():
        names_of.setdefault(file, []).append(name)

    imported = set()
    for file, names in names_of.items():
        own = edges.setdefault(module(file), set())
        known = outline(file) if file.endswith(".py") else None
        own.add(f"{file}\0{MODULE}" if known else f"read\0{file}")
        targets = set(_imported_by(file, names, known["imports"], modules)) if known else set()
        imported |= targets - {file}
        own |= {target if target == ANY_MODULE else module(target) for target in targets}
    edges[ANY_MODULE] = {module(file) for file in names_of if file not in test_files}
    for file in names_of.keys() - test_files:
        known = outline(file) if file.endswith(".py") else None
        calls_out = any(_is_function_elsewhere(name, file) for name in edges[module(file)])
        # Such a module can reach a test that never imports it: a conftest, a plugin, one that registers itself.
        if not known or known["first_effect"] or calls_out or file not in imported or file.endswith("conftest.py"):
            edges[SESSION].add(module(file))
    return edges


def _is_function_elsewhere(name: str, file: str) -> bool:
    where, _, part = name.partition("\0")
    return os.sep in where and where != file and part != MODULE


def _imported_by(file: str, own_names: list[str], imports: list[str], modules: dict[str, str]) -> Iterator[str]:
    for dotted in [*imports, *own_names]:
        rest = dotted.lstrip(".")
        level = len(dotted) - len(rest) - (file.endswith("__init__.py") and rest != dotted)
        if dotted == "*" or (rest != dotted and not own_names):
            yield ANY_MODULE
            continue
        package = own_names[0].split(".") if rest != dotted else []
        parts = [*package[: len(package) - level], *rest.split(".")]
        prefixes = (".".join(parts[: count + 1]) for count in range(len(parts)))
        yield from (modules[prefix] for prefix in prefixes if prefix in modules)
