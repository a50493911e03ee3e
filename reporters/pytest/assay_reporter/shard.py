"""Keeps one slice of the tests."""

from __future__ import annotations

import zlib
from collections.abc import Generator

import pytest

from assay_reporter.selection import name_in_file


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
            kept.update(map(id, sorted(cases, key=lambda item: item.nodeid)[first :: self._count]))
        items[:] = [item for item in items if id(item) in kept]
        yield
