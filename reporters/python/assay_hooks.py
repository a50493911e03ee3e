"""The hooks that put the parts of the plugin together."""

from __future__ import annotations

import os
import re
from collections.abc import Generator
from typing import Any

import assay_loader
import pytest
from assay_early.import_watch import ImportWatch
from assay_pytest import running
from assay_pytest.recording import Recording
from assay_pytest.reporter import Reporter
from assay_shared import measuring, settings, stacks
from assay_shared.channel import Channel
from assay_trace.watch import Watch

_FOREIGN = re.compile(r"(^|\*|//)(socket|ssh|vagrant_ssh|via|python|chdir)=")

_UNREPEATABLE = {
    **{"--lf": "lf", "--ff": "failedfirst", "--nf": "newfirst", "--sw": "stepwise", "--testmon": "testmon"},
    **{"--picked": "picked", "--snapshot-update": "update_snapshots"},
}
_WORKER_SETTINGS = "ASSAY_WORKER_SETTINGS"

# Read at import, before any conftest can hang.
_taken = settings.read()
_watch = _imports = None
if _taken:
    stacks.dump_on_request(_taken["scratch"])
    _send = Channel(_taken["events"]).send
    _imports = ImportWatch(_taken["imports"], _taken["top"], _send) if _taken["imports"] else None
    _watch = _taken["record"] and Watch(_taken["record"], _taken["scratch"], _send)
elif _WORKER_SETTINGS in os.environ and "PYTEST_XDIST_WORKER" in os.environ:
    _for_worker = settings.read(os.environ.pop(_WORKER_SETTINGS))
    _watch = Watch(_for_worker["record"], _for_worker["scratch"], Channel(_for_worker["events"]).send)
# Started before other plugins load, since they may import the code to be measured.
_measurement = measuring.start_if_asked()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    if _measurement:
        _measurement.prepare(early_config.known_args_namespace)
    if _taken and _taken["inspect"]:
        _inspect(early_config, _taken)
    if _taken and _taken["mutating"]:
        _mutate(early_config, _taken["mutating"])
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, None, None]:
    if _taken and (_taken["mutating"] or {}).get("isSerial") and hasattr(config.option, "numprocesses"):
        vars(config.option).update(numprocesses=0, dist="no", tx=[])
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
        _keep_record(config, wanted)
        if wanted["inspect"]:
            _inspect(config, wanted)
        if wanted["mutating"]:
            _mutate(config, wanted["mutating"])
        return
    if _imports:
        config.pluginmanager.register(_imports, "assay-imports")
    reporter = Reporter(config, wanted, selection)
    if _has_foreign_workers(config):
        _reach_foreign_workers(config, wanted, reporter)
    else:
        _keep_record(config, wanted)
        if _watch and config.getoption("dist", "no") != "no":  # workers must begin to watch before they are configured
            os.environ[_WORKER_SETTINGS] = os.path.join(wanted["scratch"], "settings.json")
    config.pluginmanager.register(reporter, "assay-reporter")


def _inspect(config: pytest.Config, wanted: settings.Settings) -> None:
    from assay_inspect.inspector import inspector_for
    from assay_pytest.inspecting import Inspecting

    _go_without_coverage(config)  # before Python 3.12 there is room for one tracer
    config.pluginmanager.register(Inspecting(inspector_for(wanted)), "assay-inspecting")


def _mutate(config: pytest.Config, wanted: dict[str, Any]) -> None:
    from assay_pytest.borrowed_bytecode import correct_file_names
    from assay_pytest.mutating import Forking, Probing

    correct_file_names()
    _go_without_coverage(config)
    config.pluginmanager.register(Probing(wanted["log"]), "assay-probing")
    if wanted.get("requests"):
        config.pluginmanager.register(Forking(wanted["requests"]), "assay-forking")


def _go_without_coverage(config: pytest.Config) -> None:
    """pytest-cov would slow the run, and write its reports."""
    config.known_args_namespace.cov_source = []
    if config.pluginmanager.has_plugin("_cov"):  # a worker loads it before it gets Assay's settings
        config.pluginmanager.unregister(name="_cov")


def _keep_record(config: pytest.Config, wanted: settings.Settings) -> None:
    if not _watch or not wanted["record"]:
        return
    send = Channel(wanted["events"]).send
    # They pick tests by what earlier runs did, or rewrite what tests expect.
    unrepeatable = [flag for flag, name in _UNREPEATABLE.items() if config.getoption(name, None)]
    if unrepeatable:
        _watch.tracer.stop()
        send({"type": "unrepeatable", "reason": f"a run with {unrepeatable[0]} cannot be repeated"})
        return
    if config.inipath:
        _watch.tracer.note("read", os.path.realpath(config.inipath))
    recording = Recording(_watch, config, defers=not wanted["record"]["isFiltered"])
    config.pluginmanager.register(recording, "assay-recording")
    config.add_cleanup(recording.finish)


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
        _send({"type": "unrepeatable", "reason": "Assay keeps no record of remote workers"})
    if wanted["inspect"]:
        _send({"type": "fatal", "message": "inspect does not reach workers on another machine or in another folder."})
    if _measurement and not getattr(config.option, "cov_source", None):
        _send({"type": "note", "message": "Workers on another machine or in another folder are not measured."})
