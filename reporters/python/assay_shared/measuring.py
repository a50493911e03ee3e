"""Measures with the project's own coverage.py, or reads pytest-cov's measurement where the project turns that on."""

from __future__ import annotations

import ast
import contextlib
import importlib
import io
import json
import os
import warnings
from collections.abc import Iterator
from typing import Any, TypedDict

# Left in the environment, unlike the other settings: xdist's workers must start measuring before they are configured.
_VARIABLE = "ASSAY_COVERAGE"


class Request(TypedDict, total=False):
    folder: str
    branch: bool
    all: bool
    spans: bool
    source: list[str]
    # The source files in `source` or the package, which count even if no test loads them.
    files: list[str]
    html: str
    lcov: str


def start_if_asked() -> Measurement | None:
    if _VARIABLE not in os.environ:
        return None
    with open(os.environ[_VARIABLE], encoding="utf-8") as file:
        return Measurement(json.load(file))


class Measurement:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._cwd = os.getcwd()
        self._guessed_source = False
        self._files = set(request["files"])
        self._engine: Any = importlib.import_module("coverage")
        self._own: Any = self._start()

    def _start(self) -> Any:
        data_file = os.path.join(self._request["folder"], "data")
        own = self._engine.Coverage(data_file=data_file, data_suffix=True, branch=self._request.get("branch"))
        configured = any(own.config.get_option(f"run:{name}") for name in ("source", "source_pkgs", "include"))
        if self._request.get("source"):
            own.set_option("run:source", self._request["source"])
        elif not configured and not getattr(own.config, "source_dirs", None):
            own.set_option("run:source", [self._cwd])
            self._guessed_source = True
        own.start()
        return own

    def prepare(self, options: Any) -> None:
        """Gives way to pytest-cov if `options`, those of the command line and addopts, turn it on."""
        if getattr(options, "cov_source", None) and not options.no_cov:
            self._own.stop()
            self._own = None
            self._guessed_source = False
            options.cov_source = self._request.get("source") or options.cov_source
            options.cov_branch = self._request.get("branch") or options.cov_branch
        else:  # where the project measures its tests' children, they write beside the rest
            os.environ["COVERAGE_FILE"] = os.path.join(self._request["folder"], "data")

    def finish(self, is_worker: bool, pytest_cov: Any = None) -> None:
        with warnings.catch_warnings(), contextlib.suppress(self._engine.exceptions.NoDataError):
            warnings.simplefilter("ignore")  # the project may have made every warning an error
            if self._own:
                self._own.stop()
                self._own.save()
            if is_worker:
                return
            os.chdir(self._cwd)
            if self._own:
                self._own.combine([self._request["folder"]])
                self._report(self._own)
            else:
                self._report(pytest_cov.cov_controller.cov)

    def _report(self, measured: Any) -> None:
        if self._own and (self._guessed_source or self._request.get("source")) and self._request.get("all", True):
            # coverage.py finds unimported files only in folders that have an __init__.py.
            data = measured.get_data()
            data.touch_files(sorted(self._files - set(data.measured_files())))
        path = os.path.join(self._request["folder"], "report.json")
        total = measured.json_report(outfile=path, ignore_errors=True)
        with open(path, encoding="utf-8") as file:
            files = [self._file(measured, name, entry) for name, entry in json.load(file)["files"].items()]
        result = {
            "files": [file for file in files if self._counts(file)],
            "missedFloor": self._missed(measured, total, files),
        }
        if "html" in self._request:
            measured.html_report(directory=self._request["html"], ignore_errors=True)
        if "lcov" in self._request:
            measured.lcov_report(outfile=self._request["lcov"], ignore_errors=True)
        with open(os.path.join(self._request["folder"], "measured.json"), "w", encoding="utf-8") as file:
            json.dump(result, file)

    def _counts(self, file: dict[str, Any]) -> bool:
        is_source = not self._guessed_source or os.path.realpath(file["file"]) in self._files
        return bool(file["covered"]) or (self._request.get("all", True) and is_source)

    def _file(self, measured: Any, name: str, entry: dict[str, Any]) -> dict[str, Any]:
        covered = set(entry["executed_lines"]) - set(entry["excluded_lines"])
        if len(covered) != entry["summary"]["covered_lines"]:  # older versions list executed docstrings too
            covered &= set(measured.analysis2(name)[1])
        file = {"file": os.path.abspath(name), "covered": sorted(covered), "uncovered": entry["missing_lines"]}
        if "missing_branches" in entry:
            branches = [(entry["executed_branches"], True), (entry["missing_branches"], False)]
            file["branches"] = [[line, taken] for arcs, taken in branches for line, _ in arcs]
        if self._request.get("spans"):
            file["spans"] = list(_spans_in(name))
        file["functions"] = [
            {"name": function, "line": min(lines), "entered": bool(region["summary"]["covered_lines"])}
            for function, region in entry.get("functions", {}).items()
            if function and (lines := region["executed_lines"] + region["missing_lines"])
        ]
        return file

    def _missed(self, measured: Any, total: float, files: list[dict[str, Any]]) -> str | None:
        """pytest-cov checks the floor itself."""
        floor, precision = measured.get_option("report:fail_under"), measured.get_option("report:precision")
        loaded = [file["file"] for file in files if file["covered"]]
        if floor and self._guessed_source and loaded:  # the floor was set for the files that a native run sees
            total = measured.report(morfs=loaded, file=io.StringIO(), ignore_errors=True)
        if self._own and self._engine.results.should_fail_under(total, floor, precision):
            return (
                f"coverage.py's total of {total:.{max(precision, 1)}f}% is under the project's fail_under, {floor:g}%."
            )
        return None


def _spans_in(path: str) -> Iterator[tuple[int, int]]:
    """The statements, and the headers of compound ones, that take more than one line."""
    with open(path, "rb") as file:
        tree = ast.parse(file.read())
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt):
            own = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
            ends = own if hasattr(node, "body") or hasattr(node, "cases") else [node]
            last = max((each.end_lineno or 0 for each in ends), default=0)
            if last > node.lineno:
                yield node.lineno, last
