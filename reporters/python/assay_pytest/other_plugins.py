"""What only the project's other plugins know: the seed of a shuffle, snapshots, and the coverage floor."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import pytest
from _pytest.pathlib import fnmatch_ex

Event = dict[str, Any]


def seed(config: pytest.Config) -> Iterator[Event]:
    """Of pytest-randomly or pytest-random-order."""
    value, flag = config.getoption("randomly_seed", None), "--randomly-seed"
    if not isinstance(value, int):
        options = [str(config.getoption(f"random_order_{name}", "default:")) for name in ("seed", "bucket")]
        is_on = config.getoption("random_order_enabled", False) or not all(o.startswith("default:") for o in options)
        value, flag = options[0].removeprefix("default:") if is_on else None, "--random-order-seed"
    if value is not None:
        yield {"type": "seed", "value": int(value) if str(value).isdecimal() else value, "flag": f"{flag}={value}"}


def snapshots(config: pytest.Config) -> Iterator[Event]:
    """Of syrupy, once it has finished its session."""
    report = getattr(getattr(config, "_syrupy", None), "report", None)
    if report is None:
        return
    removes = getattr(report, "should_delete_unused_snapshots", report.update_snapshots)
    unused = 0 if getattr(report, "disable_unused_snapshots", False) else report.num_unused
    counts = {"written": report.num_created, "updated": report.num_updated}
    yield {"type": "snapshots", **counts, "removed" if removes else "obsolete": unused}


def _with_floor(config: pytest.Config) -> Any:
    """pytest-cov, if it holds the run to a floor."""
    plugin = config.pluginmanager.get_plugin("_cov")
    return plugin if plugin and plugin.options.cov_fail_under and not plugin.options.no_cov else None


def floor(config: pytest.Config, is_lifted: bool) -> Iterator[Event]:
    if plugin := _with_floor(config):
        if is_lifted:
            plugin.options.cov_fail_under = 0
        yield {"type": "floor", "state": "lifted" if is_lifted else "applies"}


def floor_verdict(config: pytest.Config) -> Iterator[Event]:
    """A missed floor has the exit code of a failed test."""
    plugin = _with_floor(config)
    if plugin and plugin.cov_total is not None:
        precision = getattr(plugin.options, "cov_precision", None) or 0
        is_under = sys.modules["coverage.results"].should_fail_under
        missed = is_under(plugin.cov_total, plugin.options.cov_fail_under, precision)
        yield {"type": "floor", "state": "missed" if missed else "met"}


def uncollected(config: pytest.Config, files: list[str]) -> Iterator[Event]:
    """Names those of `files`, which hold `TestCase`s, that pytest's `python_files` do not match."""
    patterns = config.getini("python_files")
    left = [file for file in files if not any(fnmatch_ex(pattern, file) for pattern in patterns)]
    if left:
        yield {"type": "uncollected", "files": left, "remedy": "Add them to python_files, or give framework: unittest."}


def uncollected_suite(config: pytest.Config, suite: str | None) -> Iterator[Event]:
    """pytest only warns of an ini key that no plugin knows, and runs the other tests."""
    if suite and not hasattr(config.option, "mcp_suite"):
        yield {"type": "uncollected", "files": [suite], "remedy": "mcp_suite needs the plugin pytest-assay-mcp."}
