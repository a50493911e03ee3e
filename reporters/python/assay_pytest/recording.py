"""Tells the watch which test, file or fixture is running, and leaves out the tests that Assay says to."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Generator
from typing import Any

import pytest
from assay_trace.outline import digest
from assay_trace.places import file_of
from assay_trace.values import key_of
from assay_trace.watch import Watch

from assay_pytest import narrowing
from assay_pytest.selection import name_in_file

_real_path = functools.cache(os.path.realpath)
# A skip from these comes of a mark or a fixture.
_DECLARING = tuple(os.path.join("_pytest", name) for name in ("skipping.py", "fixtures.py", "unittest.py"))


def _raise(error: BaseException) -> None:
    raise error


class Recording:
    """It lives where the tests run.

    Every test file is imported, as in a full run, so that names and state are those of a full run. Only then does
    Assay say which files' tests are worth collecting.
    """

    def __init__(self, watch: Watch, config: pytest.Config, defers: bool) -> None:
        self._watch = watch
        self._tracer = watch.tracer
        self._config = config
        self._defers = defers and watch.selects
        # Each with the number of tests that come before it.
        self._deferred: list[tuple[int, pytest.Collector]] = []
        self._files: dict[str, None] = {}
        self._uses: dict[pytest.Item, list[str]] = {}
        self._fixtures: dict[object, str] = {}
        self._shared: dict[object, str] = {}
        self._given: dict[int, list[str]] = {}
        self._undeclared_skips: list[str] = []

    def _test(self, item: pytest.Item) -> tuple[str, str]:
        name = name_in_file(item.nodeid)
        is_grouped = getattr(self._config.option, "loadgroup", False) and name.rfind("@") > name.rfind("]")
        return _real_path(item.path), name.rpartition("@")[0] if is_grouped else name

    @pytest.hookimpl(tryfirst=True, specname="pytest_make_collect_report")
    def pytest_only_import(self, collector: Any) -> pytest.CollectReport | None:
        if not self._defers or type(collector) is not pytest.Module:
            return None
        try:
            collector.obj  # noqa: B018
        except BaseException as error:
            # pytest reports it, without running the module a second time.
            collector._getobj = functools.partial(_raise, error)
            return None
        self._deferred.append((len(collector.session.items), collector))
        return pytest.CollectReport(collector.nodeid, "passed", None, [])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        is_in_file = isinstance(collector, (pytest.File, pytest.Class)) and not os.path.isdir(collector.path)
        if is_in_file:
            self._files[_real_path(collector.path)] = None
        if is_in_file and self._tracer.follows_calls:
            self._tracer.enter(f"collect\0{_real_path(collector.path)}", collector)
        yield
        self._tracer.leave(collector)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: Any, items: list[pytest.Item]) -> Generator[None, Any, None]:
        self._defers = False
        tests = [file for file in self._files if not file.endswith("__init__.py")]
        not_needed = self._watch.imported(tests, self._plugins())
        # A file may have a second collector, as for its doctests.
        not_needed &= {_real_path(module.path) for _, module in self._deferred}
        not_needed -= {_real_path(item.path) for item in items}
        added = 0
        for position, module in self._deferred:
            if _real_path(module.path) not in not_needed:
                getattr(session, "_collection_cache", {}).pop(module, None)
                found = list(session.genitems(module))
                items[position + added : position + added] = found
                added += len(found)
        order = {item: index for index, item in enumerate(items)}
        yield
        described = [
            (*self._test(item), self._shape(item)) for item in sorted(items, key=lambda each: order.get(each, 0))
        ]
        left_out = self._watch.collected(self._files.keys() - not_needed, described)
        kept = [item for item in items if "\0".join(("test", *self._test(item))) not in left_out]
        if not_needed or len(kept) < len(items):
            partial = [item.nodeid for item in set(items).difference(kept)]
            self._config.pluginmanager.register(narrowing.NameWhatIsLeft(self._config, partial), "assay-unaffected")
            items[:] = kept

    def _plugins(self) -> dict[str, list[str]]:
        """Names that stand for what pytest finds in conftests and other plugins of the project."""
        modules = [
            each for each in self._config.pluginmanager.get_plugins() if self._watch.places.source(file_of(each))
        ]
        files = {self._watch.places.source(file_of(each)) or "": vars(each) for each in modules}
        hooks = [
            f"{file}\0{name}" for file in files for name in files[file] if name.startswith(("pytest_", "collect_"))
        ]
        return {"hooks": ["v" + digest(sorted(hooks)), *hooks], "plugins": ["v" + digest(sorted(files)), *files]}

    def _shape(self, item: Any) -> str:
        """A hash of the marks, parameters and fixtures that pytest has given a test."""
        file = _real_path(item.path)
        walk = self._watch.names.walk()
        walk.add([getattr(item, "cls", None), getattr(item, "function", None)], -1)
        walk.add(getattr(getattr(item, "callspec", None), "params", None))
        for mark in item.iter_markers():
            if mark.name != "parametrize":
                walk.add([mark.name, mark.args, mark.kwargs])
        definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        used = [each for name in getattr(item, "fixturenames", ()) for each in definitions.get(name) or ()]
        walk.tokens.append([self._fixture(each) for each in used])
        found = walk.result()
        self._uses[item] = uses = [f"name\0{each}" if "\0" in each else f"members\0{each}" for each in found.holds]
        uses += [f"part\0{name}" for name in self._watch.aliases.names_of(found)]
        uses += self._earlier_sharers(item)
        if found.is_opaque or found.is_partial:
            uses.append(f"collect\0{file}")
        if not isinstance(item, pytest.Function):  # a doctest, or a plugin's own kind of test
            uses += [f"collect\0{file}", f"read\0{file}", "*"]
        if not self._tracer.follows_calls:
            sources = (self._watch.places.source(self._code_file(each.func)) for each in used)
            uses += [f"module\0{each}" for each in {file, *sources} if each]
        return found.hash

    def _earlier_sharers(self, item: Any) -> list[str]:
        """A parameter with no name is not watched, so a test depends on the last one that was given the same object."""
        watch, found = self._watch, []
        for value in getattr(getattr(item, "callspec", None), "params", {}).values():
            if key_of(type(value)) in watch.names.origins and not watch.aliases.has_name(value):
                found += self._given.get(key_of(value), [])
                self._given[key_of(value)] = ["\0".join(("test", *self._test(item)))]
        return found

    def _code_file(self, function: Any) -> str:
        return getattr(getattr(inspect.unwrap(function), "__code__", None), "co_filename", "")

    def _fixture(self, definition: Any) -> str:
        if definition not in self._fixtures:
            place = getattr(definition.func, "__module__", ""), getattr(definition.func, "__qualname__", "")
            self._fixtures[definition] = (
                f"fixture\0{definition.argname} {digest([place, definition.baseid, definition.scope])}"
            )
        return self._fixtures[definition]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        with self._watch.test(*self._test(item)):
            self._tracer.current.update(dict.fromkeys(self._uses.pop(item, ["*"]), 1))
            yield

    def _note_shared_fixtures(self, request: Any) -> None:
        """By now it has also asked for those that it gets with `getfixturevalue`."""
        for definition in getattr(request, "_fixture_defs", {}).values():
            if definition in self._shared:
                self._tracer.note(self._shared[definition])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
            return
        owner = self._shared[fixturedef] = self._fixture(fixturedef)
        self._watch.is_look_due = True
        self._tracer.note(owner)
        self._tracer.enter(owner, fixturedef)
        # Finalizers run last to first, so these two stand around the fixture's own teardown.
        fixturedef.addfinalizer(lambda: self._tracer.leave(request))
        outcome = yield
        fixturedef.addfinalizer(lambda: self._tear_down(owner, request))
        self._note_shared_fixtures(request)
        self._tracer.leave(fixturedef)
        if not outcome.excinfo and self._watch.places.source(self._code_file(fixturedef.func)):
            self._watch.state.add_fixture(owner, outcome.get_result())

    def _tear_down(self, owner: str, request: object) -> None:
        self._watch.end_fixture(owner)
        self._tracer.enter(owner, request)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        request = getattr(item, "_request", None)
        self._note_shared_fixtures(request)
        declared = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        for name, definition in getattr(request, "_fixture_defs", {}).items():
            if name not in declared:  # so it is not part of the test's shape
                self._tracer.note("collect", _real_path(item.path))
                source = self._watch.places.source(self._code_file(definition.func))
                self._tracer.note("members" if self._tracer.follows_calls else "module", source or "")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> None:
        """A plugin may skip a test because another has not run."""
        if call.excinfo and call.when == "setup" and call.excinfo.errisinstance(pytest.skip.Exception):
            files = [str(entry.path) for entry in call.excinfo.traceback]
            if not any(file.endswith(_DECLARING) or self._watch.places.source(file) for file in files):
                self._undeclared_skips.append("\0".join(("test", *self._test(item))))

    def finish(self) -> None:
        self._watch.finish(undeclaredSkips=self._undeclared_skips)
