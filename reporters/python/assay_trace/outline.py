"""A Python file as hashes of its functions and top-level statements. `Outline` in protocol/uses.ts is the format."""

from __future__ import annotations

import ast
import gc
import hashlib
import re
import warnings
from typing import Any

from assay_shared.unpatched import open

from assay_trace.syntax import FUNCTIONS, Syntax, parameters_of, shape_of

_TRIES = (ast.Try, getattr(ast, "TryStar", ast.Try))


def digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(errors="replace"), digest_size=6).hexdigest()


def outline_of(path: str, compiles: bool) -> dict[str, Any] | None:
    """Nothing if the file is gone or broken. `compiles` also looks for what only the compiler objects to."""
    was_on = gc.isenabled()
    gc.disable()  # a syntax tree has no cycles, and the collector would go over it again and again as it grows
    try:
        with open(path, "rb") as file, warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always")
            tree = ast.parse(file.read())
            if compiles:
                compile(tree, "", "exec", dont_inherit=True)
        return Outliner(path, tree, sorted({str(each.message) for each in raised})).result()
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None
    finally:
        if was_on:
            gc.enable()


def _first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])


def _without_docstring(body: list[ast.stmt]) -> list[ast.stmt]:
    is_text = body and isinstance(body[0], ast.Expr) and isinstance(body[0].value, ast.Constant)
    return body[1:] if is_text else body


def _has_effect(node: ast.AST) -> bool:
    """Whether a statement does something that binds no name."""
    if isinstance(node, ast.Expr):
        return not isinstance(node.value, ast.Constant)
    if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
        return True
    return not isinstance(node, FUNCTIONS) and any(map(_has_effect, ast.iter_child_nodes(node)))


class Outliner:
    def __init__(self, path: str, tree: ast.Module, warned: list[str]) -> None:
        self.folders = re.split(r"[\\/]", path)[:-1]
        self._functions: list[dict[str, Any]] = []
        self._statements: list[dict[str, Any]] = []
        self._counts: dict[str, int] = {}
        self._effects = 0
        self.imports_all = any(isinstance(each, ast.ImportFrom) and each.names[0].name == "*" for each in tree.body)
        # It changes how every annotation is evaluated.
        self._futures = [
            a.name for n in tree.body if isinstance(n, ast.ImportFrom) and n.module == "__future__" for a in n.names
        ]
        self._add_block(tree.body, [], None)
        if warned:
            self._statements.append({"hash": digest(warned), "binds": [], "mentions": [], "span": [0, 0]})

    def result(self) -> dict[str, Any]:
        # A definition that a later one replaces, such as an overload, decorates nothing that lasts.
        last = {each["binds"][0]: each for each in self._statements if each["binds"]}
        for each in self._statements:
            if each.get("kind") == "decorated" and last[each["binds"][0]] is not each:
                del each["kind"]
        return {"functions": self._functions, "statements": self._statements}

    def add_function(self, node: Any, outer: list[str]) -> None:
        path = [*outer, node.name]
        name = ".".join(path)
        self._counts[name] = count = self._counts.get(name, 0) + 1
        body = _without_docstring(node.body)
        code = Syntax(self, path)
        code.add_body(body)
        code.forget_locals(parameters_of(node))
        code.mentions.update(".".join(path[: length + 1]) for length in range(len(path)))
        self._functions.append(
            {
                "key": f"{name}#{count}",
                "hash": digest([self._futures, shape_of(node), code.tokens]),
                "mentions": code.all_mentions(),
                "span": [_first_line(node), node.end_lineno],
                "body": node.body[0].lineno,
            }
        )

    def _add_block(self, body: list[Any], path: list[str], condition: str | None) -> None:
        """`condition` stands for the `if` or `try` that the block is in."""
        for node in body:
            code = Syntax(self, path)
            if isinstance(node, FUNCTIONS):
                code.add_header(node)
                behaviour = len(code.tokens)
                code.add_description(node)
                kind = "conditional" if condition else "decorated" if node.decorator_list and not path else None
                self._add(node, code, path, condition, kind, behaviour)
            elif isinstance(node, ast.ClassDef):
                self._add_class(node, code, path, condition)
            elif isinstance(node, (ast.If, *_TRIES)):
                self._add_branches(node, code, path, condition)
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                for alias in node.names:
                    one = Syntax(self, path)
                    one.add(type(node)(**{**{name: getattr(node, name) for name in node._fields}, "names": [alias]}))
                    # The module that it comes from is found by import, and is nobody's attribute.
                    source = set((getattr(node, "module", None) or "").split(".")) - {alias.name}
                    one.mentions -= {"." + part for part in source}
                    self._add(node, one, path, condition, "alias")
                    if attached := alias.name.split(".")[1:]:
                        self._statements[-1]["attaches"] = attached
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                code.tokens.append(node.value.value)
                code.stores.append("__doc__")
                self._add(node, code, path, condition, None, 0)
            elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
                code.add([node.target, node.value])
                behaviour = len(code.tokens)
                code.add_annotation(node.annotation)
                self._add(node, code, path, condition, None, behaviour)
            else:
                code.add(node)
                self._add(node, code, path, condition, "effect" if _has_effect(node) else None)

    def _add_class(self, node: ast.ClassDef, code: Syntax, path: list[str], condition: str | None) -> None:
        code.tokens.append(node.name)
        code.add([node.decorator_list, node.bases, node.keywords, getattr(node, "type_params", None)])
        code.stores.append(node.name)
        self._add(node, code, path, condition, "conditional" if condition else None)
        self._add_block(node.body, [*path, node.name], condition)

    def _add_branches(self, node: Any, code: Syntax, path: list[str], condition: str | None) -> None:
        handlers = getattr(node, "handlers", [])
        code.add([getattr(node, "test", None), [each.type for each in handlers]])
        # What a `try` attempts decides whether its handlers run.
        for each in node.body if handlers else ():
            if not isinstance(each, (*FUNCTIONS, ast.ClassDef)):
                code.add(each)
        name = f"<{digest([condition, code.tokens])}>"
        code.stores = [name]
        self._add(node, code, [], condition, None)
        blocks = [node.body, node.orelse, getattr(node, "finalbody", []), *(each.body for each in handlers)]
        for index, block in enumerate(blocks):
            self._add_block(block, path, f"{name}{index}")

    def _add(
        self, node: Any, code: Syntax, path: list[str], condition: str | None, kind: str | None, cut: int | None = None
    ) -> None:
        """The tokens from `cut` on only describe: docstrings and annotations."""
        self._effects += kind == "effect"
        context = [path, condition, kind == "effect" and self._effects]
        if condition:
            code.mentions.add("&" + condition.rstrip("0123456789"))
        statement = {
            "hash": digest([context, code.tokens[:cut]]),
            "binds": [".".join([*path, name]) for name in dict.fromkeys(code.stores)],
            "mentions": code.all_mentions(),
            "span": [_first_line(node), node.end_lineno],
        }
        if cut is not None:
            statement["description"] = digest([self._futures, code.tokens[cut:]])
        self._statements.append({**statement, "kind": kind} if kind else statement)
