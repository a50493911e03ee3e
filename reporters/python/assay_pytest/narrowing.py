"""Makes a narrowed run look to other plugins as it does when a person names the tests.

Syrupy, for one, takes a snapshot for unused, and deletes it on an update, unless the arguments name single tests.
"""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable, Sequence

import pytest


def set_arguments(config: pytest.Config, arguments: list[str]) -> None:
    config.args = arguments
    config.option.file_or_dir = list(arguments)


def _is_test_in(argument: str, files: set[str]) -> bool:
    path, _, name = argument.partition("::")
    return bool(name) and os.path.realpath(path) in files


class CollectWholeFiles:
    """Gives the collector, and it alone, files in place of node ids. `Selection` picks the tests."""

    def __init__(self, config: pytest.Config, targets: list[str], others: list[str]) -> None:
        self._config = config
        self._files = list(dict.fromkeys(target.partition("::")[0] for target in targets))
        self._targets = set(targets)
        self._arguments: list[str] | None = None
        set_arguments(config, [*targets, *others])

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_collection(self) -> Generator[None, None, None]:
        self._arguments = self._config.args
        # Before pytest 9, a file beside one of its tests is collected twice, or only that test is.
        whole = {os.path.realpath(file) for file in self._files}
        others = [each for each in self._arguments if each not in self._targets]
        self._config.args = [*self._files, *(each for each in others if not _is_test_in(each, whole))]
        yield
        self._restore()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collectstart(self) -> None:
        self._restore()

    def _restore(self) -> None:
        if self._arguments is not None:
            self._config.args, self._arguments = self._arguments, None


class NameWhatIsLeft:
    """For a shard and for `changed_only`, whose tests are known only after collection."""

    def __init__(self, config: pytest.Config, left_out: Iterable[str] | None = None) -> None:
        self._config = config
        self._partial = None if left_out is None else {nodeid.partition("::")[0] for nodeid in left_out}

    def _name(self, nodeids: Iterable[str]) -> None:
        def argument(nodeid: str) -> str:
            file = nodeid.partition("::")[0]
            return f"{self._config.rootpath}/{nodeid if self._partial is None or file in self._partial else file}"

        set_arguments(self._config, list(dict.fromkeys(map(argument, nodeids))))

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._name(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._name(ids)
