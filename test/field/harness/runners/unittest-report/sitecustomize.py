"""unittest has no report file, so this writes a line for each outcome that any of its result classes is told."""

import os
import unittest

OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "error",
    "addSkip": "skipped",
    "addExpectedFailure": "xfailed",
    "addSubTest": "failed",
}
REPORT = os.environ.pop("NATIVE_REPORT", None)


def reporting(name, outcome):
    add = getattr(unittest.TestResult, name)

    def report(result, test, *rest):
        if name != "addSubTest" or rest[1]:
            is_error = name == "addSubTest" and not issubclass(rest[1][0], test.failureException)
            print(getattr(test, "test_case", test).id(), "error" if is_error else outcome, file=file, flush=True)
        return add(result, test, *rest)

    return report


if REPORT:
    file = open(REPORT, "w")  # noqa: SIM115
    for method, word in OUTCOMES.items():
        setattr(unittest.TestResult, method, reporting(method, word))
