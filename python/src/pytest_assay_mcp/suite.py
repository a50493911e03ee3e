"""Lists a suite's files as the engine does (src/assertions/suite.ts), so that collection needs no engine."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

YAML_FILE = re.compile(r"\.ya?ml\Z", re.IGNORECASE)
# The kinds `state` and `installed` of src/project/ignore.ts.
_PASSED_OVER = re.compile(
    r"\.(git|hg|svn|(pytest|ruff|mypy)_cache|coverage(\..*)?|DS_Store)|__pycache__|node_modules|site-packages"
)


def suite_files(suite: Path, fixture: Path | None) -> list[Path]:
    """The YAML files at any depth, in byte order, without those in the fixture."""
    seen = {os.path.realpath(fixture)} if fixture and fixture != suite else set()

    def walk(path: Path) -> Iterator[Path]:
        if not os.path.isdir(path):
            if YAML_FILE.search(path.name):
                yield path
        elif os.path.realpath(path) not in seen:
            seen.add(os.path.realpath(path))
            for inner in sorted(path.iterdir(), key=lambda each: os.fsencode(each.name)):
                if not _PASSED_OVER.fullmatch(inner.name):
                    yield from walk(inner)

    return list(walk(suite))
