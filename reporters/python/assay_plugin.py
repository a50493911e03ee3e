"""Assay's pytest plugin, loaded with `-p assay_plugin`. PYTEST_DONT_REWRITE

It needs only pytest and the standard library, and records facts: Assay decides what they mean.
"""

import assay_loader  # noqa: F401  # isort: split
from assay_hooks import (
    pytest_cmdline_main,
    pytest_configure,
    pytest_load_initial_conftests,
    pytest_runtestloop,
    pytest_sessionstart,
)

__all__ = [
    "pytest_cmdline_main",
    "pytest_configure",
    "pytest_load_initial_conftests",
    "pytest_runtestloop",
    "pytest_sessionstart",
]

globals().pop("__file__", None)  # as the loader does for the other modules
