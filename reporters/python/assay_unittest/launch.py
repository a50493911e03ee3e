"""Runs the project's own command in this process, as `python` would, and reports how it ends."""

from __future__ import annotations

import os
import runpy
import sys
import traceback

import assay_loader
from assay_shared import exceptions, measuring, settings, stacks
from assay_shared.channel import Channel

from assay_unittest import django_runner
from assay_unittest.observer import inspector_of
from assay_unittest.session import Session

_NO_TESTS = 5


def main() -> None:
    wanted = settings.read()
    send = Channel(wanted["events"]).send
    stacks.dump_on_request(wanted["scratch"])
    settings.clean_environment(assay_loader.FOLDER)
    measurement = measuring.start_if_asked()
    if measurement:
        measurement.prepare(None)
    inspector_of(wanted)
    session = Session(wanted, send)
    django_runner.adjust_on_import(session, wanted, send)
    try:
        _run(wanted["args"], wanted["cwd"])
    except SystemExit as ending:
        if not (wanted["listing"] and ending.code == _NO_TESTS):
            raise
    except Exception as error:
        problem = exceptions.describe(error)
        # unittest's own errors pass through the reporter's wrappers too.
        *_, (raised_in, _line) = traceback.walk_tb(error.__traceback__)
        if problem["own_fault"] and raised_in.f_code.co_filename.startswith(settings.OWN_CODE):
            send({"type": "fault", "message": problem["own_fault"]})
        elif not session.has_started and getattr(error, "name", None) != "django":
            send({"type": "fatal", "message": "The tests could not start", "problem": problem})
        raise
    finally:
        if measurement and session.has_started:
            measurement.finish(is_worker=False)
        session.finish()


def _run(args: list[str], cwd: str) -> None:
    os.chdir(cwd)
    is_module = args[0] == "-m"
    sys.argv[:] = args[1:] if is_module else args
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = os.getcwd() if is_module else os.path.dirname(os.path.realpath(args[0]))
    if is_module:
        runpy.run_module(args[1], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(os.path.abspath(args[0]), run_name="__main__")
