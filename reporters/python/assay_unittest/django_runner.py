"""Adjusts the project's own Django test runner, once Django imports its base class."""

from __future__ import annotations

import functools
import importlib.util
import os
import sys
from collections.abc import Callable
from typing import Any

from assay_shared.channel import Channel

from assay_unittest.cases import suites_in, tests_in
from assay_unittest.observer import Observer, unobserved
from assay_unittest.patching import wrap
from assay_unittest.session import Session

_MODULE = "django.test.runner"


class _OnImport:
    """Importing Django any earlier would come before what `manage.py` does first, such as patching for gevent."""

    def __init__(self, adjust: Callable[[Any], None]) -> None:
        self._adjust = adjust

    def find_spec(self, name: str, *_: object) -> Any:
        if name != _MODULE:
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        if spec:
            wrap(spec.loader, "exec_module", lambda execute, module: execute(module) or self._adjust(module))
        return spec


def adjust_on_import(session: Session, wanted: Any, send: Callable[[dict[str, Any]], None]) -> None:
    def start(initialise: Any, runner: Any, *args: Any, **kwargs: Any) -> None:
        initialise(runner, *args, **kwargs)
        if session.is_running:  # a test's own runner
            return
        runner.interactive = False  # nobody can answer about a leftover database
        runner.failfast = runner.failfast or wanted.get("maxfail") == 1  # for the workers
        runner.parallel = wanted.get("workers") or runner.parallel
        wrap(runner, "build_suite", functools.partial(build, runner))

    def build(runner: Any, build_suite: Any, *args: Any, **kwargs: Any) -> Any:
        """Narrowed here, so that Django sets up only the databases that are needed."""
        suite = build_suite(*args, **kwargs)
        session.select(suite)
        seed = getattr(runner, "shuffle_seed", None)
        if seed is not None:
            send({"type": "seed", "value": str(seed), "flag": f"--shuffle={seed}"})
        for each in suites_in(suite):
            if hasattr(each, "subsuites"):
                each.runner_class = functools.partial(_worker_runner, each.runner_class, wanted)
                wrap(each, "run", unobserved)
        return suite

    sys.meta_path.insert(0, _OnImport(lambda module: wrap(module.DiscoverRunner, "__init__", start)))


@functools.cache
def _channel(path: str, _process: int) -> Channel:
    return Channel(path)


def _worker_runner(runner_class: Any, wanted: Any, **options: Any) -> Any:
    """A worker of `--parallel` reports its own tests, since Django needs tblib to pass a failure on."""
    runner = runner_class(**options)

    def run(run_suite: Any, suite: Any) -> Any:
        result = runner.resultclass()
        runner.resultclass = lambda: result
        _send_errors_as_text(result)
        Observer(result, list(tests_in(suite)), wanted, _channel(wanted["events"], os.getpid()).send, None)
        return run_suite(suite)

    wrap(runner, "run", run)
    return runner


def _send_errors_as_text(result: Any) -> None:
    def plain(error: Any) -> Any:
        return AssertionError, AssertionError(f"{error[0].__name__}: {error[1]}"), None

    add_failure = result.addFailure
    for name in ("addError", "addFailure", "addExpectedFailure"):
        wrap(result, name, lambda add, test, error: add(test, plain(error)))
    result.addSubTest = lambda test, _subtest, error: error and add_failure(test, plain(error))
