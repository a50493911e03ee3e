"""What Assay asks of this run."""

from __future__ import annotations

import json
import os
import sys
from typing import Any, TypedDict

_VARIABLE = "ASSAY_SETTINGS"
# How the file names of Assay's own code begin, here and on a remote worker.
OWN_CODE = "<assay>"


class RecordSettings(TypedDict):
    """See `record` in protocol/settings.ts."""

    top: str
    selects: bool
    isFiltered: bool
    changed: list[str]
    outlined: list[str]


class Settings(TypedDict):
    """The fields of protocol/settings.ts that Python reporters read, then those of pytest's `extra`."""

    events: str
    output: str
    scratch: str
    listing: bool
    paths: list[str]
    names: dict[str, list[str]]
    allowsMissing: bool
    liftsFloor: bool
    showsOutput: bool
    record: RecordSettings | None
    # See protocol/inspect.ts.
    inspect: dict[str, Any] | None
    # See protocol/mutants.ts.
    mutating: dict[str, Any] | None
    # The folders, files and node ids to run, which may not all fit on a command line.
    targets: list[str]
    # Such as "2/8".
    shard: str | None
    # The top of the repository.
    top: str
    # Where to note the libraries that a standby may import early.
    imports: str | None
    # Files that seem to hold `TestCase`s, to be named if the run does not collect them.
    testCaseFiles: list[str]
    # The assertion suite that pytest's config names, if this run should reach it.
    mcpSuite: str | None


def read(path: str | None = None) -> Any:
    path = path or os.environ.get(_VARIABLE)
    if path is None:
        return None
    with open(path, encoding="utf-8") as file:
        given = json.load(file)
    optional = ("shard", "imports", "record", "inspect", "mutating", "mcpSuite")
    settings = {**dict.fromkeys(optional), **given, **given["extra"]}
    if sys.getfilesystemencoding() != "utf-8":
        _respell_paths(settings)
    return settings


def clean_environment(own_folder: str) -> None:
    """Removes what loads the reporter, so that the tests and their children see no trace of it."""
    if os.environ.pop(_VARIABLE, None) is None:
        return
    folders = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
    others = [each for each in folders if os.path.normpath(each) != own_folder]
    if others:
        os.environ["PYTHONPATH"] = os.pathsep.join(others)


def _respell_paths(settings: Any) -> None:
    """Under another locale, Python has other characters for the same bytes."""

    def respelled(path: Any) -> Any:
        return [respelled(each) for each in path] if isinstance(path, list) else path and os.fsdecode(path.encode())

    keys = "events output scratch top cwd imports targets paths except testCaseFiles mcpSuite moreFiles".split()  # noqa: SIM905
    settings.update({key: respelled(settings[key]) for key in keys if key in settings})
    settings["names"] = {respelled(path): names for path, names in settings["names"].items()}
    if settings["record"]:
        settings["record"].update({key: respelled(settings["record"][key]) for key in ("top", "changed", "outlined")})
