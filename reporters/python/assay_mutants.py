"""Reads Python for `mutate`, with the parser of the project's own interpreter. Requests and answers are JSON."""

from __future__ import annotations

import itertools
import json
import os
import sys
from importlib.util import decode_source
from typing import Any

sys.path.append(os.path.dirname(__file__))  # it is started isolated, so that nothing of the project is imported

from assay_mutate.outline import outline_of
from assay_mutate.source import Source
from assay_mutate.statements import Statements


def _as_python_counts(lines: list[int], content: bytes) -> list[int]:
    """Git ends a line only at a line feed, and Python at a carriage return too."""
    ends = itertools.accumulate(line.endswith(b"\n") for line in content.splitlines(keepends=True))
    wanted = set(lines)
    return [number for number, before in enumerate([0, *ends], start=1) if before + 1 in wanted]


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        if "text" in request:
            return {"value": outline_of(request["text"])}
        with open(request["path"], "rb") as file:
            content = file.read()
        lines = _as_python_counts(request["lines"], content)
        source = Source(decode_source(content), request.get("before"), lines, request["name"])
        Statements(source).block(source.tree.body, is_shared=True)
        return {"value": source.result()}
    except (SyntaxError, UnicodeError, RecursionError) as error:
        return {"problem": str(error).replace("<unknown>, ", "")}


if __name__ == "__main__":
    print(json.dumps([_answer(request) for request in json.load(sys.stdin.buffer)]))
