"""The hooks that put the parts of the plugin together."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Generator

import assay_loader
import pytest
from assay_changes import tree
from assay_changes.plugin import Observer, Recorder, Watch
from assay_early.import_watch import ImportWatch
from assay_pytest import narrowing, running
from assay_pytest.reporter import Reporter
from assay_shared import measuring, settings, stacks
from assay_shared.channel import Channel

_FOREIGN = re.compile(r"(^|\*|//)(socket|ssh|vagrant_ssh|via|python|chdir)=")

# Read at import, before any conftest can hang.
_taken = settings.read()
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


def pytest_sessionstart() -> None:
    """Until now a plugin may restart Python, which has to load this one again. xdist starts its workers later."""
    settings.clean_environment(assay_loader.FOLDER)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> Generator[None, None, None]:
    yield
    if _measurement:
        _measurement.finish(hasattr(session.config, "workerinput"), session.config.pluginmanager.get_plugin("_cov"))


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    global _taken
    given, _taken = _taken, None
    from_controller = getattr(config, "workerinput", {}).get("assay")
    wanted = given or from_controller
    if not wanted:
        return
    selection = running.register(config, wanted)
    if from_controller:
        stacks.dump_on_request(wanted["scratch"])
        if _watch:
            config.pluginmanager.register(Observer(_watch, getattr(config, "workerinput", {})["assay_plan"]))
        return
    if _imports:
        config.pluginmanager.register(_imports, "assay-imports")
    reporter = Reporter(config, wanted, selection)
    if _has_foreign_workers(config):
        _reach_foreign_workers(config, wanted, reporter)
    else:
        _keep_record(config, wanted)
    config.pluginmanager.register(reporter, "assay-reporter")


def _keep_record(config: pytest.Config, wanted: settings.Settings) -> None:
    if not _watch:
        if wanted["record"] and wanted["record"]["select"]:
            _send({"type": "note", "message": f"Ran everything: the repository has over {tree.MOST_FILES} files."})
        return
    recorder = Recorder(_watch, bool(wanted["names"]), _send)
    plan = recorder.plan(config)
    config.pluginmanager.register(recorder, "assay-record")
    if plan["tests"]:
        config.pluginmanager.register(narrowing.NameWhatIsLeft(config, plan["tests"]), "assay-unaffected")
    if config.getoption("dist", "no") == "no":
        recorder.observer = Observer(_watch, plan)
        config.pluginmanager.register(recorder.observer, "assay-observer")
    else:  # workers must begin to watch before they are configured
        os.environ["ASSAY_PYTEST_WATCH"] = json.dumps([wanted["record"], wanted["top"]])


def _has_foreign_workers(config: pytest.Config) -> bool:
    """Whether an xdist worker has another machine, folder or interpreter."""
    specs = config.getoption("tx", None) or ()
    return config.getoption("dist", "no") != "no" and any(_FOREIGN.search(spec) for spec in specs)


def _reach_foreign_workers(config: pytest.Config, wanted: settings.Settings, reporter: Reporter) -> None:
    """The record cannot vouch for files and libraries that it does not see, so it is neither used nor changed."""
    from assay_remote.controller import RemoteWorkers

    config.pluginmanager.register(RemoteWorkers(config, wanted, reporter.remote_files, _send), "assay-remote")
    if _watch:
        _watch.tracer.stop()
    if wanted["record"] and wanted["record"]["select"]:
        _send({"type": "note", "message": "Ran everything: Assay keeps no record of remote workers."})
    if _measurement and not getattr(config.option, "cov_source", None):
        _send({"type": "note", "message": "Workers on another machine or in another folder are not measured."})
