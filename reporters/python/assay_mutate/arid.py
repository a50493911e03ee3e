"""Code whose mutants would waste a reader's time: logging, messages, types and tuning. Such code is called arid."""

from __future__ import annotations

import ast
import re

_LOGGER = r"(^|[._])(log|logs|logger|logging|LOG|LOGGER|getLogger\(\)|get_logger\(\))"
_LEVEL = r"(trace|debug|info|warn|warning|error|exception|critical|fatal|log)"
_ARID_CALL = re.compile(
    rf"{_LOGGER}\.{_LEVEL}$|(^|\.)(getLogger|TypeVar|TypeVarTuple|ParamSpec|NewType|assert_never|_|n?gettext(_lazy)?)$"
)
# Only where the result is not used: `math.log` has one of these names.
_ARID_STATEMENT = re.compile(r"(^|\.)_?(p?print|print_exc|log|debug|warn|warn_explicit|sleep|deprecated)$")
_PURE_FUNCTION = re.compile(r"len|isinstance|issubclass|type|callable|hasattr|.*\.(isEnabledFor|items)")
_EFFECTS = (ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)
_ERROR = re.compile(r"(Error|Exception|Warning)$")
_MESSAGE_NAME = re.compile(r"(^|_)(msg|message|messages|help|description|doc|hint|reason|usage|epilog)$", re.I)
_TUNING_NAME = re.compile(r"(^|_)(stacklevel|timeout|maxsize|(buffer|chunk|cache)_?size|delay|interval)$", re.I)
_MODULE_FACT = re.compile(r"^__\w+__$")
_NEVER_IN_TESTS = re.compile(r"\bTYPE_CHECKING$|^__name__ == '__main__'$")
_OF_THE_MACHINE = re.compile(r"(?<![\w.])(sys\.(version_info|platform|implementation)|os\.name|platform\.\w+\()")
_NO_CODE = (ast.Pass, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal, ast.Assert)


def name_of(node: ast.AST | None) -> str:
    """Such as `self.log.info`, or `getLogger().info`."""
    if isinstance(node, ast.Attribute):
        return f"{name_of(node.value)}.{node.attr}"
    if isinstance(node, ast.Call):
        return f"{name_of(node.func)}()"
    return node.id if isinstance(node, ast.Name) else ""


def is_arid_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and bool(_ARID_CALL.search(name_of(node.func)))


def is_pure(node: ast.AST) -> bool:
    """Whether it only works a value out."""
    return not any(
        isinstance(each, _EFFECTS) or (isinstance(each, ast.Call) and not _PURE_FUNCTION.fullmatch(name_of(each.func)))
        for each in ast.walk(node)
    )


def is_cast(node: ast.Call) -> bool:
    return name_of(node.func).rpartition(".")[2] == "cast" and len(node.args) == 2


def makes_error(node: ast.Call) -> bool:
    return bool(_ERROR.search(name_of(node.func)))


def is_arid_name(name: str) -> bool:
    last = name.rpartition(".")[2]
    return any(pattern.search(last) for pattern in (_MESSAGE_NAME, _TUNING_NAME, _MODULE_FACT))


def is_text(node: ast.AST) -> bool:
    """A string, or one being put together."""
    if isinstance(node, ast.BinOp):
        return is_text(node.left) or is_text(node.right)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "format":
        return is_text(node.func.value)
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, (str, bytes)))


def _spells(value: ast.AST | None, name: str) -> bool:
    """As an enum's member does, which stands for one of several kinds."""
    return name.isupper() and isinstance(value, ast.Constant) and str(value.value).upper().replace("-", "_") == name


def is_placeholder(node: ast.stmt) -> bool:
    """In a constructor, it only declares an attribute."""
    value = node.value if isinstance(node, (ast.Assign, ast.AnnAssign)) else None
    return value is not None and ast.unparse(value) in ("None", "{}", "[]", "()", "set()")


def is_never_run(node: ast.If) -> bool:
    return bool(_NEVER_IN_TESTS.search(ast.unparse(node.test)))


def depends_on_machine(condition: ast.expr) -> bool:
    """No test can make it go the other way."""
    return bool(_OF_THE_MACHINE.search(ast.unparse(condition)))


def is_arid(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr):
        value = node.value.value if isinstance(node.value, ast.Await) else node.value
        reports = isinstance(value, ast.Call) and _ARID_STATEMENT.search(name_of(value.func))
        return bool(reports) or isinstance(value, ast.Constant) or is_arid_call(value)
    if isinstance(node, ast.Raise):
        return name_of(node.exc).startswith(("NotImplementedError", "AssertionError"))
    if isinstance(node, ast.AnnAssign) and (not node.value or "TypeAlias" in ast.unparse(node.annotation)):
        return True
    if isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        name = name_of(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        value = node.value
        is_literal = value is not None and (is_text(value) or isinstance(value, (ast.Constant, ast.Dict)))
        return (
            bool(_MODULE_FACT.search(name) and not isinstance(value, ast.Call))
            or (is_literal and is_arid_name(name))
            or _spells(value, name)
            or is_arid_call(value or node)
        )
    if isinstance(node, (ast.If, ast.For)):
        body = [*node.body, *node.orelse]
        only_reports = all(map(is_arid, body)) and not any(isinstance(each, ast.Pass) for each in body)
        return only_reports and is_pure(node.test if isinstance(node, ast.If) else node.iter)
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return node.name == "__repr__" or any(name_of(each).endswith("overload") for each in node.decorator_list)
    return isinstance(node, _NO_CODE) or type(node).__name__ == "TypeAlias"
