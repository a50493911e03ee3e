"""What Assay asks of this run."""

from __future__ import annotations

import json
import os
import sys
from typing import Any, TypedDict

_VARIABLE = "ASSAY_PYTEST_SETTINGS"
# How the file names of Assay's own code begin, here and on a remote worker.
OWN_CODE = "<assay>"


class RecordSettings(TypedDict):
    folder: str
    name: str
    # Whether to leave out the tests that no edit has reached, and whether a filter leaves out others.
    select: bool
    filtered: bool


class Settings(TypedDict):
    events: str
    scratch: str
    listing: bool
    # The tests wanted from a file, by its real path. Files not named here run whole.
    names: dict[str, list[str]]
    # Whether a wanted test may have ceased to exist.
    lenient: bool
    # The folders, files and node ids to run, which may not all fit on a command line.
    targets: list[str]
    # The run is narrowed, so a coverage floor for the whole suite does not apply.
    lifts_floor: bool
    # Whether to report what passing tests print.
    shows_output: bool
    # Such as "2/8".
    shard: str | None
    # The top of the repository.
    top: str
    record: RecordSettings | None
    # Where to note the libraries that a standby may import early.
    imports: str | None


def read() -> Settings | None:
    path = os.environ.get(_VARIABLE)
    if path is None:
        return None
    with open(path, encoding="utf-8") as file:
        settings: Settings = json.load(file)
    if sys.getfilesystemencoding() != "utf-8":
        _respell_paths(settings)
    return settings


def clean_environment(own_folder: str) -> None:
    """Removes what loads the plugin, so that the tests and their children see no trace of it."""
    if os.environ.pop(_VARIABLE, None) is None:
        return
    folders = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
    others = [each for each in folders if os.path.normpath(each) != own_folder]
    if others:
        os.environ["PYTHONPATH"] = os.pathsep.join(others)


def _respell_paths(settings: Any) -> None:
    """Under another locale, Python has other characters for the same bytes."""

    def respelled(path: str | None) -> str | None:
        return path and os.fsdecode(path.encode())

    settings.update({key: respelled(settings[key]) for key in ("events", "scratch", "top", "imports")})
    settings["targets"] = [respelled(path) for path in settings["targets"]]
    settings["names"] = {respelled(path): names for path, names in settings["names"].items()}
    if settings["record"]:
        settings["record"]["folder"] = respelled(settings["record"]["folder"])
