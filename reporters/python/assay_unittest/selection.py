"""Narrows the suite that the project's command has loaded to the tests that the call asks for."""

from __future__ import annotations

import difflib
import fnmatch
import os
import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from assay_unittest.cases import is_suite, members_of, ref_of

_real_path = lru_cache(maxsize=None)(os.path.realpath)


def _is_inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _tags_of(test: Any) -> str:
    method = getattr(test, getattr(test, "_testMethodName", ""), None)
    return " ".join(f"@{tag}" for owner in (test, method) for tag in getattr(owner, "tags", ()))


class Selection:
    def __init__(self, wanted: Any) -> None:
        self._wanted = wanted
        self._paths: list[str] = wanted["paths"]
        self._except: list[str] = wanted.get("except", [])
        self._names: dict[str, list[str]] = wanted["names"]
        # The classes and tests of each file in `names`. None for a file that did not load.
        self._present: dict[str, set[str] | None] = {}
        self.deselected = 0

    def may_need(self, path: str, pattern: str) -> bool:
        """Whether discovery has to import a file or package. A target that it would not find is loaded by another."""
        real = _real_path(path)
        if real in self._except:
            return False
        if not self._paths or any(_is_inside(real, each) or _is_inside(each, real) for each in self._paths):
            return True
        return not all(os.path.isdir(each) or fnmatch.fnmatch(os.path.basename(each), pattern) for each in self._paths)

    def prune(self, suite: Any) -> None:
        members = members_of(suite)
        for member in filter(is_suite, members):
            self.prune(member)
        members[:] = [each for each in members if (members_of(each) if is_suite(each) else self._keeps(each))]

    def _keeps(self, test: Any) -> bool:
        ref = ref_of(test)
        file, name = _real_path(ref["file"]), ref["name"]
        if name is None:
            return self._keeps_module(file)
        if file in self._except or (self._paths and not any(_is_inside(file, each) for each in self._paths)):
            return False
        suite = name.partition("::")[0]
        if file in self._names:
            self._present[file] = present = self._present.get(file) or set()
            present.update((suite, name))
            if suite not in self._names[file] and name not in self._names[file]:
                return False
        if not self._is_in_shard(f"{os.path.basename(file)}::{suite}"):
            return False
        texts = {"namePattern": f"{os.path.basename(file)}::{name}", "tagsPattern": _tags_of(test)}
        matches = all(re.search(self._wanted[key], text) for key, text in texts.items() if self._wanted.get(key))
        self.deselected += not matches
        return matches

    def _keeps_module(self, file: str) -> bool:
        """A file that did not load matters to the targets in it, and a package to those below it."""
        scope = os.path.dirname(file) if os.path.basename(file) == "__init__.py" else file
        self._present.update({each: None for each in self._names if _is_inside(each, scope)})
        return not self._paths or any(_is_inside(scope, each) or _is_inside(each, scope) for each in self._paths)

    def _is_in_shard(self, name: str) -> bool:
        """A class stays together, since its tests share their set-up."""
        index, count = map(int, (self._wanted.get("shard") or "1/1").split("/"))
        return zlib.crc32(name.encode("utf-8", "replace")) % count == index - 1

    def missing(self) -> Iterator[dict[str, Any]]:
        for file, names in self._names.items():
            # Where several commands get a file, those that do not load it have nothing to say.
            present = self._present.get(file, None if self._wanted["keepsOwnFiles"] else set())
            for name in names:
                if present is not None and name not in present:
                    yield {"file": file, "name": name, "similar": difflib.get_close_matches(name, present, n=1)}
