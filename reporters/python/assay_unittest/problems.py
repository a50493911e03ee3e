"""What a test's error says, with what is particular to unittest's comparisons, doctests and Django's templates."""

from __future__ import annotations

import contextlib
import itertools
import re
import traceback
import unittest
from typing import Any

from assay_shared import exceptions

from assay_unittest.patching import wrap

_DOCTEST_FAILURE = re.compile(r'^File "(.+)", line (\d+), in .*\nFailed example:\n', re.MULTILINE)

# The message of the last comparison that failed, and its whole diff.
_comparison = ["", ""]


def describe(error: BaseException, test: Any) -> dict[str, Any]:
    problem = exceptions.describe(error, getattr(test, "_testMethodName", None))
    message, diff = _comparison
    _comparison[:] = "", ""
    if message and message in problem["message"]:
        problem["message"] = problem["message"].replace(message, message.partition("\n")[0])
        problem["diff"] = diff.strip("\n")[: exceptions.MOST_TEXT]
    if hasattr(test, "_dt_test") and (found := _DOCTEST_FAILURE.search(problem["message"])):
        example = re.sub(r"^(Expected|Got):\n +", r"\1: ", problem["message"][found.end() :], flags=re.MULTILINE)
        problem.update(message=f"Doctest failed: {example.strip()}", frames=[{"file": found[1], "line": int(found[2])}])
    problem["frames"] += _template_frames(error)
    return problem


def _template_frames(error: BaseException) -> list[dict[str, Any]]:
    """The tag that Django was rendering. Its own record of that is kept only under DEBUG, which tests turn off."""
    frames: list[dict[str, Any]] = []
    # Django raises some errors anew, outside the template.
    tracebacks = [each.__traceback__ for each in (error, error.__cause__) if type(each) is type(error)]
    for frame, _ in itertools.chain.from_iterable(map(traceback.walk_tb, tracebacks)):
        if frame.f_code.co_name == "render_annotated":
            with contextlib.suppress(AttributeError, KeyError):
                node = frame.f_locals["self"]
                frames = [{"file": str(node.origin.name), "line": node.token.lineno}]
        elif not exceptions.is_library(frame.f_code.co_filename):
            frames = []  # the project's own code, which the template called, is the better place
    return frames


def _keep_diff(truncate: Any, test: Any, message: str, diff: str) -> str:
    """Keeps the diff before unittest cuts it to `maxDiff`."""
    whole = truncate(test, message, diff)
    _comparison[:] = whole.rstrip(), diff
    return whole


wrap(unittest.TestCase, "_truncateMessage", _keep_diff)
