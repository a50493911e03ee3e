"""Turns one function or statement into the tokens that are hashed, and notes what it mentions."""

from __future__ import annotations

import ast
import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from assay_trace.outline import Outliner

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While, ast.comprehension)
_DOTTED = re.compile(r"[A-Za-z_][\w.:]{0,200}")
# With these, code reaches names that it does not spell out: those of its own module, or of any.
_OWN_MEMBERS = {"globals", "eval", "exec"}
_ANY_MEMBER = {".__subclasses__"}
# With these, it reaches attributes that it does not spell out.
_ANY_ATTRIBUTE = {"dir", "vars", ".getmembers", ".attrgetter", ".methodcaller", "attrgetter", "getmembers"}


def parameters_of(node: Any) -> list[ast.arg]:
    given = node.args
    return [each for each in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg) if each]


class Syntax:
    """Takes in the syntax of one function or statement."""

    def __init__(self, outliner: Outliner, path: list[str]) -> None:
        self._outliner = outliner
        self._path = path
        self.tokens: list[Any] = []
        self.mentions: set[str] = set()
        self.stores: list[str] = []
        self._imported: dict[str, str] = {}
        self._declared: set[str] = set()
        # Each variable that names a module, with how many stores came before the statement that first looks it up.
        self._looked_up: dict[str, int] = {}
        self._earlier_stores = 0
        self._lasting: set[str] = set()
        self._has_loop = self._is_annotation = False
        self._is_local = False

    def add(self, node: Any, as_value: bool = True) -> None:
        """What is only called, or only has an attribute taken, is not taken `as_value`."""
        kind = type(node)
        as_value = as_value and not self._is_annotation
        self.tokens.append(kind.__name__)
        if isinstance(node, ast.stmt):
            self._earlier_stores = len(self.stores)
        if kind is ast.Name:
            self.tokens.append(node.id)
            self.mentions.add("&" + node.id if as_value or node.id == "__doc__" else node.id)
            if type(node.ctx) is not ast.Load:
                self.stores.append(node.id)
        elif kind is ast.Constant:
            self.tokens.append(node.value)
            if type(node.value) is str and self._is_annotation:
                self.mentions.update(mark + part for mark in ("", ".") for part in re.findall(r"\w+", node.value))
            elif type(node.value) is str and _DOTTED.fullmatch(node.value):
                self.mentions.update("&." + part for part in re.split("[.:]", node.value))
        elif kind is ast.Attribute:
            self.tokens.append(node.attr)
            self.mentions.add("&." + node.attr if as_value else "." + node.attr)
            self.add(node.value, node.attr.startswith("__") and node.attr not in ("__init__", "__name__"))
        elif kind is ast.Call:
            self._add_call(node)
        elif kind is list:
            for each in node:
                self.add(each, as_value)
            self.tokens.append(len(node))
        elif kind in FUNCTIONS:
            self.add_header(node)
            self.add_description(node)
        elif kind is ast.AnnAssign and self._is_local:
            self.tokens[-1] = "Assign"  # inside a function, an annotation is never evaluated
            self.add([node.target])
            self.add(node.value)
        elif kind is ast.Assign:
            self.add(node.targets)
            self.add(node.value)
        elif isinstance(node, ast.AST):
            self._add_other(node, as_value)
        else:
            self.tokens.append(node)

    def add_body(self, body: list[ast.stmt]) -> None:
        self._is_local = True
        self.add(body)

    def _add_call(self, node: ast.Call) -> None:
        has_namespace = any(type(each) is not ast.Constant for each in node.args[1:2])
        if has_namespace and getattr(node.func, "id", "") in ("eval", "exec"):  # so it does not get this module's
            self.tokens.append(getattr(node.func, "id", ""))
        else:
            self.add(node.func, False)
        owner, method = getattr(node.func, "value", None), getattr(node.func, "attr", "")
        is_import = "__import__" in (getattr(node.func, "id", ""), method)
        if node.args and (is_import or (method == "get" and getattr(owner, "attr", "") == "modules")):
            self._look_up(node.args[0])
        is_lookup = type(node.func) is ast.Name and node.func.id in ("getattr", "hasattr")
        if is_lookup and not any(type(each) is ast.Constant for each in node.args[1:2]):
            self.mentions.add("<attributes>")
        is_check = type(node.func) is ast.Name and node.func.id in ("isinstance", "issubclass", "super")
        is_cast = "cast" in (getattr(node.func, "id", ""), method) and len(node.args) == 2
        if is_cast and getattr(owner, "id", "t") in ("t", "typing"):
            self.add_annotation(node.args[0])
            self.add(node.args[1])
        else:
            self.add(node.args, not is_check)
        self.add(node.keywords)

    def _add_other(self, node: Any, as_value: bool) -> None:
        kind, was_local = type(node), self._is_local
        if kind is ast.ImportFrom or kind is ast.Import:
            self._add_imports(getattr(node, "module", None) or "")
            if kind is ast.ImportFrom and not node.module:
                self.mentions.update("." + package for package in self._outliner.folders[-node.level :][:1])
        elif kind is ast.alias:
            self._add_imports(node.name)
            self.stores.append(node.asname or node.name.partition(".")[0])
            self._imported[self.stores[-1]] = node.name.rpartition(".")[2]
        elif kind is ast.Subscript and getattr(node.value, "attr", "") == "modules" and type(node.ctx) is ast.Load:
            self._look_up(node.slice)
        elif kind is ast.Compare and getattr(node.comparators[-1], "attr", "") == "modules":
            self.mentions.update(["<loaded>"] if type(node.left) is ast.Constant else [])
        elif kind in _LOOPS:
            self._has_loop = True
        elif kind is ast.ClassDef:
            self.stores.append(node.name)
            self._is_local = False
        elif kind is ast.Global or kind is ast.Nonlocal:
            self._declared.update(node.names)
        stored = len(self.stores)
        for field in node._fields:
            if field != "ctx":
                self.add(getattr(node, field, None), as_value if kind is ast.Tuple else field not in ("exc", "type"))
        if kind is ast.comprehension or kind is ast.ClassDef:  # these have a scope of their own
            del self.stores[stored:]
        self._is_local = was_local

    def _look_up(self, module: Any) -> None:
        """For the expression that names a module to `sys.modules` or `__import__`."""
        if getattr(module, "id", "") == "__name__":
            self.mentions.add("<members>")
        elif type(module) is ast.Constant:
            self.mentions.add("@." + str(module.value).rpartition(".")[2])
        else:
            self._looked_up.setdefault(getattr(module, "id", ""), self._earlier_stores)

    def _add_imports(self, dotted: str) -> None:
        self.mentions.update(mark + part for part in dotted.split(".") if part for mark in (".", ">."))

    def forget_locals(self, parameters: list[ast.arg]) -> None:
        local = {*self.stores, *(each.arg for each in parameters)} - self._declared - self._imported.keys()
        # The tracer sees a function's variables as it returns.
        self._lasting = {
            name
            for name, earlier in self._looked_up.items()
            if name in local and name not in self.stores[0 if self._has_loop else earlier :]
        }
        self.mentions -= local | {"&" + name for name in local}

    def add_header(self, node: Any) -> None:
        """What is evaluated where a function is defined. Its body is outlined apart."""
        given = node.args
        self.stores.append(node.name)
        self.tokens += [node.name, *shape_of(node)]
        self.add([node.decorator_list, given.defaults, given.kw_defaults])
        self._outliner.add_function(node, self._path)

    def add_description(self, node: Any) -> None:
        self.tokens.append(ast.get_docstring(node, clean=False))
        annotations = [each.annotation for each in parameters_of(node)]
        self.add_annotation([annotations, node.returns, getattr(node, "type_params", None)])

    def add_annotation(self, node: Any) -> None:
        outer, self._is_annotation = self._is_annotation, True
        self.add(node)
        self._is_annotation = outer

    def all_mentions(self) -> list[str]:
        found = set(self.mentions)
        passed_on = [name for alias, name in self._imported.items() if "&" + alias in found]
        found.update(mark + name for name in passed_on for mark in ("&.", "@."))
        plain = {each.lstrip("&") for each in found}
        if plain & _OWN_MEMBERS:
            found.add("<members>")
        if plain & _ANY_ATTRIBUTE:
            found.add("<attributes>")
        if self._looked_up:
            found.add("<modules>" if self._looked_up.keys() <= self._lasting else "*")
        if plain & _ANY_MEMBER:
            found.add("*")
        if self._outliner.imports_all:  # any global may come from another module
            found.update(
                re.sub(r"^&?", r"\g<0>.", each) for each in self.mentions if each[-1] not in "*>" and "." not in each
            )
        return [each for each in found if each[0] == "&" or "&" + each not in found]


def shape_of(node: Any) -> list[Any]:
    given = node.args
    counts = len(given.posonlyargs), len(given.args), bool(given.vararg), bool(given.kwarg)
    return [type(node).__name__, counts, [each.arg for each in parameters_of(node)]]
