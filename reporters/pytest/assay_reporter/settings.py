"""What Assay asks of this run."""

from __future__ import annotations

import json
import os
from typing import TypedDict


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
    if settings["pythonpath"] is None:
        os.environ.pop("PYTHONPATH", None)
    else:
        os.environ["PYTHONPATH"] = settings["pythonpath"]
    return settings
