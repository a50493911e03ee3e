"""Which file and name a test goes by."""

from __future__ import annotations

import itertools
import os
import sys
import unittest
from collections.abc import Iterator
from typing import Any

_keys = itertools.count()


def members_of(suite: Any) -> list[Any]:
    """The suite's own list, which may be changed. Django's parallel suite has another name for it."""
    return suite.subsuites if hasattr(suite, "subsuites") else suite._tests


def is_suite(test: object) -> bool:
    return isinstance(test, unittest.BaseTestSuite)


def tests_in(suite: Any) -> Iterator[Any]:
    for member in members_of(suite) if is_suite(suite) else ():
        if is_suite(member):
            yield from tests_in(member)
        elif member is not None:  # a suite lets go of the tests that have run
            yield member


def suites_in(suite: Any) -> Iterator[Any]:
    if is_suite(suite):
        yield suite
        for member in members_of(suite):
            yield from suites_in(member)


def stands_for_a_module(test: object) -> bool:
    """The loader makes up a test for a module that does not import, or that skips itself."""
    return type(test).__module__ == "unittest.loader"


def ref_of(test: Any, loaded_from: str | None = None) -> dict[str, Any]:
    """A test belongs to the file that it was first loaded from, which need not be the one that defines its class."""
    known = vars(test).get("_assay_ref")
    if known is None:
        file = loaded_from or getattr(sys.modules.get(type(test).__module__), "__file__", None) or os.getcwd()
        known = {"file": os.path.abspath(file), "name": _name_of(test), "key": str(next(_keys))}
        vars(test)["_assay_ref"] = known
    return known


def _name_of(test: Any) -> str | None:
    if stands_for_a_module(test):
        return None
    kind, method = type(test), getattr(test, "_testMethodName", "runTest")
    # Doctests and generated tests share a class and a method, and differ in their ids.
    identifier = test.id() if hasattr(test, "id") else str(test)
    _, found, rest = identifier.partition(f"{kind.__qualname__}.{method}")
    return f"{kind.__name__}::{method}{rest}" if found else identifier
