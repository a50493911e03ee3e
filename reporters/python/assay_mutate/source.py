"""One file's changed lines, and the probes and mutants found for them: see `MutableSource` in protocol/mutants.ts."""

from __future__ import annotations

import ast
import contextlib
import io
import itertools
import re
import tokenize
from collections.abc import Iterator
from typing import Any, NamedTuple

from assay_mutate.unchanged import unchanged_nodes

_EXCUSE = re.compile(r"# *pragma *:? *no *(mutate|cover)", re.I)
_CODING = re.compile(r"\A((?:[ \t\f]*(?:#.*)?\n)?[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")
_CLAUSE = re.compile(r"\s*(else *:|finally *:|elif\b)")
_LONGEST_SHOWN = 40


class Region(NamedTuple):
    """Code that runs as a whole."""

    probe: str
    # It runs once for many tests.
    is_shared: bool


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def short(text: str) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= _LONGEST_SHOWN else f"{flat[:_LONGEST_SHOWN]}…"


class Source:
    def __init__(self, text: str, before: str | None, changed: list[int], name: str) -> None:
        # Assay writes it as UTF-8.
        self.text = _CODING.sub(r"\1utf-8", text)
        self.tree = ast.parse(self.text)
        self._unchanged = unchanged_nodes(self.tree, before)
        self._lines = self.text.split("\n")
        self._starts = [0, *itertools.accumulate(_units(line) + 1 for line in self._lines)]
        self._tokens = list(tokenize.generate_tokens(io.StringIO(self.text).readline))
        excuses = (
            (each.start[0], _EXCUSE.search(each.string)) for each in self._tokens if each.type == tokenize.COMMENT
        )
        self._marked = {line: found[1] for line, found in excuses if found}
        self._changed = set(changed) - self._marked.keys()
        self._excused = set(changed) & self._marked.keys()
        self._probes = (f"{name}:{number}" for number in itertools.count())
        self._owners: dict[int, str] = {}
        self._found: dict[str, list[Any]] = {"mutants": [], "wraps": [], "edits": [], "shared": []}

    def _offset(self, line: int, column: int) -> int:
        """The parser's columns count bytes."""
        return self._starts[line - 1] + _units(self._lines[line - 1].encode()[:column].decode())

    def span(self, node: Any) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def operator_after(self, left: Any) -> tuple[int, int, int]:
        """The line, start and end of the operator that follows an operand."""
        after = self.span(left)[1]
        for token in self._tokens:
            line, column = token.start
            if line >= left.end_lineno and token.type == tokenize.OP and token.string != ")":
                start = self._starts[line - 1] + _units(self._lines[line - 1][:column])
                if start >= after:
                    return line, start, start + len(token.string)
        raise ValueError("an operand has no operator after it")

    def line(self, number: int) -> str:
        return self._lines[number - 1]

    def is_changed(self, line: int) -> bool:
        return line in self._changed

    def touches(self, node: Any) -> bool:
        lines = range(node.lineno, node.end_lineno + 1)
        return node not in self._unchanged and not self._changed.isdisjoint(lines)

    def excuses(self, node: Any, first: int) -> bool:
        """Whether a comment on `first` excuses all of a statement. Of a branch or a loop, only `no cover` does."""
        is_definition = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))
        if first not in self._marked or not (
            is_definition or "cover" in self._marked[first].lower() or not hasattr(node, "body")
        ):
            return False
        inside = self._changed & set(range(first, node.end_lineno + 1))
        self._excused |= inside
        self._changed -= inside
        return True

    def clause_line(self, first: ast.stmt) -> int:
        """The line of the `else:` or `finally:` above a block's first statement, which the parser does not give."""
        above = (at for at in range(first.lineno, 0, -1) if _CLAUSE.match(self.line(at)))
        return next(above, first.lineno)

    def region(self, is_shared: bool) -> Region:
        probe = next(self._probes)
        if is_shared:
            self._found["shared"].append(probe)
        return Region(probe, is_shared)

    def own(self, line: int, region: Region) -> None:
        """A line belongs to the first code that begins on it."""
        if line in self._changed:
            self._owners.setdefault(line, region.probe)

    def own_all(self, node: Any, region: Region) -> None:
        for line in range(node.lineno, node.end_lineno + 1):
            self.own(line, region)

    def owns_any(self, body: list[Any]) -> bool:
        return any(line in self._owners for line in range(body[0].lineno, body[-1].end_lineno + 1))

    def wrap(self, node: ast.AST, before: str, after: str) -> None:
        start, end = self.span(node)
        self._found["wraps"].append({"start": start, "end": end, "before": before, "after": after})

    def edit(self, start: int, end: int, text: str) -> None:
        self._found["edits"].append({"start": start, "end": end, "text": text})

    def add(self, kind: str, place: Any, text: str, change: str, region: Region, **more: object) -> None:
        """`place` is a node, or a line with a start and an end."""
        line, start, end = place if isinstance(place, tuple) else (place.lineno, *self.span(place))
        if line in self._changed:
            edit = {"start": start, "end": end, "text": text}
            self._found["mutants"].append(
                {**edit, "kind": kind, "line": line, "change": change, "probe": region.probe, **more}
            )

    @contextlib.contextmanager
    def in_table(self, node: ast.expr) -> Iterator[None]:
        """Marks the constants that are found inside as entries of one table."""
        mutants = self._found["mutants"]
        before = len(mutants)
        yield
        for mutant in mutants[before:]:
            if mutant["kind"] in ("constant", "value"):
                mutant["table"] = node.lineno

    def _opening(self) -> dict[str, Any]:
        """On a line that is there already, if it can be, so that the others keep their numbers."""
        body = self.tree.body
        has_docstring = ast.get_docstring(self.tree) is not None
        leading = [*body[:has_docstring], *(each for each in body if getattr(each, "module", "") == "__future__")]
        if leading:
            at, before, after = self.span(leading[-1])[1], "; ", ""
        elif body and not hasattr(body[0], "body") and not hasattr(body[0], "cases"):
            at, before, after = self.span(body[0])[0], "", "; "
        else:
            at, before, after = self._starts[1] if self.text.startswith("#!") else 0, "", "\n"
        return {"start": at, "end": at, "before": before, "after": after}

    def result(self) -> dict[str, Any]:
        lines = {"lines": sorted(self._owners.items()), "excused": sorted(self._excused)}
        return {**self._found, **lines, "text": self.text, "opening": self._opening()}
