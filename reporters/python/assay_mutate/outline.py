"""Hashes the parts of a test file: see `TestOutline` in protocol/mutants.ts."""

from __future__ import annotations

import ast
import hashlib
import re

# The runners call these without being asked to.
_HOOK = re.compile(r"(async)?(set_?up|tear_?down)|pytest|load_tests|__", re.I)


def outline_of(text: str) -> dict[str, str]:
    parts: dict[str, list[str]] = {}
    tree = ast.parse(text)
    _add(tree.body, "", [], parts)
    # A test that is called, as through `super()`, is a helper too.
    used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(tree)}
    parts |= {
        f"name {key}": each
        for key, each in parts.items()
        if key.startswith("test ") and re.split("[ :]", key)[-1] in used
    }
    return {key: hashlib.sha256("\n".join(each).encode()).hexdigest()[:16] for key, each in parts.items()}


def _add(body: list[ast.stmt], path: str, header: list[ast.AST], parts: dict[str, list[str]]) -> None:
    rest = parts.setdefault(f"rest {path}", [])
    rest.extend(map(ast.dump, header))
    for node in body:
        if isinstance(node, ast.ClassDef):
            _add(node.body, f"{path}{node.name}::", [*node.bases, *node.keywords, *node.decorator_list], parts)
        elif isinstance(node, (ast.Import, ast.ImportFrom)) and node.names[0].name != "*":
            for alias in node.names:
                origin = f"{getattr(node, 'level', '')} {getattr(node, 'module', '')} {alias.name}"
                parts.setdefault(f"name {path}{alias.asname or alias.name}", []).append(origin)
        elif key := _key_of(node, path):
            parts.setdefault(key, []).append(ast.dump(node))
        else:
            rest.append(ast.dump(node))


def _key_of(node: ast.stmt, path: str) -> str | None:
    """Nothing for a statement that may change what a test does without the test naming it."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        if node.name.startswith("test") and not any("fixture" in ast.dump(each) for each in node.decorator_list):
            return f"test {path}{node.name}"
        is_helper = not path and not node.decorator_list and not _HOOK.match(node.name)
        return f"name {node.name}" if is_helper else None
    target = node.targets[0] if isinstance(node, ast.Assign) and not path else None
    return f"name {target.id}" if isinstance(target, ast.Name) and not _HOOK.match(target.id) else None
