"""Assay's pytest plugin, loaded with `-p assay_plugin`. PYTEST_DONT_REWRITE

It needs only pytest and the standard library, and records facts: Assay decides what they mean.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Generator

import pytest
from assay_changes import tree
from assay_changes.plugin import Keeper, Observer, Watch
from assay_early.import_watch import ImportWatch
from assay_reporter import measuring, settings, stacks
from assay_reporter.channel import Channel
from assay_reporter.problems import ProblemRecorder
from assay_reporter.reporter import Reporter
from assay_reporter.selection import FolderCache, Selection, widened

# Taken at import, before any conftest can hang or start a child that would inherit them.
_taken = settings.take_from_environment()
_watch = _imports = None
if _taken:
    stacks.dump_on_request(_taken["scratch"])
    _send = Channel(_taken["events"]).send
    _imports = ImportWatch(_taken["imports"], _taken["top"], _send) if _taken["imports"] else None
    with contextlib.suppress(tree.TooLargeError):
        _watch = Watch(_taken["record"], _taken["top"]) if _taken["record"] else None
elif "ASSAY_PYTEST_WATCH" in os.environ and "PYTEST_XDIST_WORKER" in os.environ:
    _watch = Watch(*json.loads(os.environ["ASSAY_PYTEST_WATCH"]))
# Started before other plugins load, since they may import the code to be measured.
_measurement = measuring.start_if_asked()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    if _measurement:
        _measurement.prepare(early_config.known_args_namespace)
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> Generator[None, None, None]:
    yield
    if _measurement:
        _measurement.finish(session.config)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    global _taken
    given, _taken = _taken, None
    from_controller = getattr(config, "workerinput", {}).get("assay")
    wanted = given or from_controller
    if not wanted:
        return
    from_project = [arg for arg in config.args if arg not in wanted["targets"]]
    if wanted["targets"]:
        config.args = [*wanted["targets"], *from_project]
    selection = Selection(widened(wanted["names"], from_project), wanted["lenient"])
    if len(wanted["targets"]) > 10:
        config.pluginmanager.register(FolderCache(), "assay-folders")
    config.pluginmanager.register(selection, "assay-selection")
    config.pluginmanager.register(ProblemRecorder(), "assay-problems")
    _skip_unread_tracebacks(config)
    if from_controller:
        stacks.dump_on_request(wanted["scratch"])
        if _watch:
            config.pluginmanager.register(Observer(_watch, getattr(config, "workerinput", {})["assay_plan"]))
        return
    if _imports:
        config.pluginmanager.register(_imports, "assay-imports")
    _keep_record(config, wanted)
    config.pluginmanager.register(Reporter(config, wanted, selection), "assay-reporter")


def _keep_record(config: pytest.Config, wanted: settings.Settings) -> None:
    if not _watch:
        if wanted["record"] and wanted["record"]["select"]:
            _send({"type": "note", "message": f"Ran everything: the repository has over {tree.MOST_FILES} files."})
        return
    keeper = Keeper(_watch, bool(wanted["names"]), _send)
    plan = keeper.plan(config)
    config.pluginmanager.register(keeper, "assay-record")
    if config.getoption("dist", "no") == "no":
        keeper.observer = Observer(_watch, plan)
        config.pluginmanager.register(keeper.observer, "assay-observer")
    else:  # workers must begin to watch before they are configured
        os.environ["ASSAY_PYTEST_WATCH"] = json.dumps([wanted["record"], wanted["top"]])


def _skip_unread_tracebacks(config: pytest.Config) -> None:
    """Rendering pytest's long tracebacks dominates a run with many failures, and only report files would show them."""
    report_files = ("xmlpath", "htmlpath", "report_log", "json_report", "allure_report_dir")
    if config.getoption("tbstyle", None) == "auto" and not any(config.getoption(name, None) for name in report_files):
        config.option.tbstyle = "native"
