"""What only the project's other plugins know: the seed of a shuffle, snapshots, and the coverage floor."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pytest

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


def lift_floor(config: pytest.Config) -> Iterator[Event]:
    """Of pytest-cov."""
    options = getattr(config.pluginmanager.get_plugin("_cov"), "options", None)
    if options and options.cov_fail_under and not options.no_cov:
        options.cov_fail_under = 0
        yield {"type": "floorLifted"}
