"""Starts a project's unittest or Django command under Assay's reporter: `python -m assay_unittest_main`.

It needs only the standard library, and records facts: Assay decides what they mean.
"""

import assay_loader  # noqa: F401  # isort: split
from assay_unittest import launch

globals().pop("__file__", None)  # as the loader does for the other modules
launch.main()
