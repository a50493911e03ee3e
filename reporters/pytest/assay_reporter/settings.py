"""What Assay asks of this run."""

from __future__ import annotations

import json
import os
import sys
from typing import Any, TypedDict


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
    # The files and folders to run, which may not all fit on a command line.
    targets: list[str]
    # Such as "2/8".
    shard: str | None
    pythonpath: str | None
    # The top of the repository.
    top: str
    record: RecordSettings | None
    # Where to note the libraries that a standby may import early.
    imports: str | None


def take_from_environment() -> Settings | None:
    """Reads the settings and restores the environment, so that the tests' own children see no trace of the plugin."""
    path = os.environ.pop("ASSAY_PYTEST_SETTINGS", None)
    if path is None:
        return None
    with open(path, encoding="utf-8") as file:
        settings: Settings = json.load(file)
    if sys.getfilesystemencoding() != "utf-8":
        _respell_paths(settings)
    if settings["pythonpath"] is None:
        os.environ.pop("PYTHONPATH", None)
    else:
        os.environ["PYTHONPATH"] = settings["pythonpath"]
    return settings


def _respell_paths(settings: Any) -> None:
    """Under another locale, Python has other characters for the same bytes."""

    def respelled(path: str | None) -> str | None:
        return path and os.fsdecode(path.encode())

    settings.update({key: respelled(settings[key]) for key in ("events", "scratch", "top", "imports", "pythonpath")})
    settings["targets"] = [respelled(path) for path in settings["targets"]]
    settings["names"] = {respelled(path): names for path, names in settings["names"].items()}
    if settings["record"]:
        settings["record"]["folder"] = respelled(settings["record"]["folder"])
