"""Selects one slice of the tests."""

from __future__ import annotations

import re
import zlib
from collections.abc import Generator

import pytest

from assay_pytest.selection import name_in_file


class Shard:
    """A function's name picks a slice, and its cases are dealt out from there.

    Ids are not hashed whole, since a parameter may hold a path or a time that differs between machines.
    """

    def __init__(self, shard: str) -> None:
        self._index, self._count = map(int, shard.split("/"))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        """Ahead of the filters, so that the shards' counts of deselected tests add up."""
        functions: dict[str, list[pytest.Item]] = {}
        for item in items:
            functions.setdefault(f"{item.path.name}::{name_in_file(item.nodeid).partition('[')[0]}", []).append(item)
        kept: set[int] = set()
        for name, cases in functions.items():
            first = (self._index - zlib.crc32(name.encode("utf-8", "replace"))) % self._count
            if not any(map(_is_numbered, cases)):
                kept.update(map(id, sorted(cases, key=lambda item: item.nodeid)[first :: self._count]))
            elif first == 0:
                kept.update(map(id, cases))
        items[:] = [item for item in items if id(item) in kept]
        yield


def _is_numbered(item: pytest.Item) -> bool:
    """An id such as `row3` may stand for another value in the next process, as when the values come from a set."""
    names = getattr(getattr(item, "callspec", None), "params", ())
    return any(re.search(rf"[\[-]{re.escape(name)}\d+[\]-]", item.nodeid) for name in names)
