"""The plugins that every process which collects and runs tests needs, here or on another machine."""

from __future__ import annotations

import pytest
from assay_shared.settings import Settings

from assay_pytest.narrowing import CollectWholeFiles, NameWhatIsLeft
from assay_pytest.problems import ProblemRecorder
from assay_pytest.selection import FolderCache, Selection, widened
from assay_pytest.shard import Shard


def register(config: pytest.Config, wanted: Settings) -> Selection:
    targets = set(wanted["targets"])
    from_project = [arg for arg in config.args if arg not in targets]
    if targets:
        config.pluginmanager.register(CollectWholeFiles(config, wanted["targets"], from_project), "assay-targets")
    selection = Selection(widened(wanted["names"], from_project), wanted["allowsMissing"])
    if len(wanted["targets"]) > 10:
        config.pluginmanager.register(FolderCache(), "assay-folders")
    config.pluginmanager.register(selection, "assay-selection")
    if wanted["shard"]:
        config.pluginmanager.register(Shard(wanted["shard"]), "assay-shard")
        config.pluginmanager.register(NameWhatIsLeft(config), "assay-shard-names")
    config.pluginmanager.register(ProblemRecorder(), "assay-problems")
    _skip_unread_tracebacks(config)
    return selection


def _skip_unread_tracebacks(config: pytest.Config) -> None:
    """Rendering pytest's long tracebacks dominates a run with many failures, and only report files would show them."""
    report_files = ("xmlpath", "htmlpath", "report_log", "json_report", "allure_report_dir")
    if config.getoption("tbstyle", None) == "auto" and not any(config.getoption(name, None) for name in report_files):
        config.option.tbstyle = "native"
