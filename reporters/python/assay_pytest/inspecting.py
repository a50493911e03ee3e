"""Tells the inspector which test is running."""

from __future__ import annotations

from collections.abc import Generator

import pytest
from assay_inspect.inspector import Inspector

from assay_pytest.selection import name_in_file


class Inspecting:
    def __init__(self, inspector: Inspector) -> None:
        self._inspector = inspector

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, None, None]:
        self._inspector.begin({"file": str(item.path), "name": name_in_file(item.nodeid)})
        yield
        self._inspector.end()
