"""The project's globals and class attributes, each with its fingerprint. `Names` in protocol/uses.ts is the format."""

from __future__ import annotations

import re
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

from assay_trace.places import Places
from assay_trace.values import (
    Fingerprint,
    Walk,
    bases_of,
    description_of,
    description_of_class,
    key_of,
    name_of,
    namespace_of,
)

# What Python and pytest keep there for themselves, and what only describes.
_BOOKKEEPING = re.compile(
    r"@|__(builtins|cached|loader|spec|warningregistry|doc|dict|weakref|module|firstlineno|static_attributes"
    r"|slotnames|annotations|annotations_cache|annotate|annotate_func|conditional_annotations)__$|_abc_impl$"
)
_WRAPPERS = {classmethod: ("__func__",), staticmethod: ("__func__",), property: ("fget", "fset", "fdel")}
_DECORATED = ("functools.cached_property", "functools._lru_cache_wrapper", "functools.singledispatchmethod")
_USUAL_LOADERS = ("SourceFileLoader", "AssertionRewritingHook", "NoneType")
_KNOWN_TO_LIBRARIES = ("_asdict", "_fields", "_replace")
_DESCRIBING = {"__doc__", "getdoc", "__annotations__", "get_type_hints", "get_annotations"}
_PLAIN_BASES = ("builtins", "abc", "typing", "typing_extensions", "collections.abc", "enum")


class Scope(NamedTuple):
    """A module, or a class in it."""

    file: str
    prefix: str
    namespace: dict[str, Any]
    # A library may act on the docstrings and annotations here: through an import hook, or as a base class.
    is_described: bool

    def items(self) -> list[tuple[str, Any]]:
        return [
            item for item in list(self.namespace.items()) if type(item[0]) is str and not _BOOKKEEPING.match(item[0])
        ]


def _functions_in(value: Any) -> list[Any]:
    if type(value) is types.FunctionType:
        return [value]
    names = _WRAPPERS.get(type(value), ()) if type(type(value)) is type else ()
    return [each for name in names if (each := getattr(value, name))]


def _reads_descriptions(kind: type) -> bool:
    methods = (each for value in list(namespace_of(kind).values()) for each in _functions_in(value))
    used = (each.__code__.co_names for each in methods if type(each) is types.FunctionType)
    return any(not _DESCRIBING.isdisjoint(names) for names in used)


class Names:
    def __init__(self, places: Places) -> None:
        self._places = places
        # `FILE\0NAME` for each function and class that is bound where it was defined.
        self.origins: dict[int, str] = {}
        self._alive: list[Any] = []

    def scopes_of(self, file: str, module: object) -> list[Scope]:
        namespace = namespace_of(module)
        is_hooked = type(namespace.get("__loader__")).__name__ not in _USUAL_LOADERS
        return list(self._scopes(Scope(file, "", namespace, is_hooked), namespace.get("__name__")))

    def _scopes(self, scope: Scope, module: object) -> Iterator[Scope]:
        yield scope
        for name, value in scope.items():
            qualified = scope.prefix + name
            for function in _functions_in(value):
                if type(function) is types.FunctionType and self._is_defined_as(function, scope.file, qualified):
                    self._claim(function, scope.file, qualified)
            if issubclass(type(value), type) and key_of(value) not in self.origins:
                own = namespace_of(value)
                if own.get("__module__") == module and type.__dict__["__qualname__"].__get__(value) == qualified:
                    self._claim(value, scope.file, qualified)
                    yield from self._scopes(Scope(scope.file, qualified + ".", own, scope.is_described), module)

    def _is_defined_as(self, function: Any, file: str, name: str) -> bool:
        is_own_code = function.__code__.co_name == name.rpartition(".")[2]
        return (
            is_own_code and function.__qualname__ == name and self._places.source(function.__code__.co_filename) == file
        )

    def _claim(self, value: Any, file: str, name: str) -> None:
        self.origins[key_of(value)] = f"{file}\0{name}"
        self._alive.append(value)

    def walk(self) -> Walk:
        return Walk(self._places, self.origins)

    def fingerprint(self, scope: Scope, name: str, value: Any) -> tuple[str, Fingerprint]:
        """With its kind: a function, a bare one that carries no attribute, or any other value."""
        walk, origin = self.walk(), f"{scope.file}\0{scope.prefix}{name}"
        functions = _functions_in(value)
        if functions and all(self.origins.get(key_of(each)) == origin for each in functions):
            walk.tokens.append(type(value).__name__)
            for each in functions:
                walk.add_function(each, 1)
                walk.tokens.append(scope.is_described and description_of(each))
            return "f" if functions[0].__dict__ else "b", walk.result()
        if self.origins.get(key_of(value)) == origin:
            self._add_class(walk, value)
        else:
            walk.add(value)
        is_wrapped = functions or name_of(type(value)) in _DECORATED
        return "f" if is_wrapped else "v", walk.result()

    def _add_class(self, walk: Walk, kind: type) -> None:
        """Its attributes have names of their own."""
        ancestors = [*bases_of(kind)[1:], type(kind)]
        for each in ancestors:
            walk.add(each)
        own = list(namespace_of(kind).items())
        foreign = [each for each in ancestors if key_of(each) not in self.origins]
        is_plain = all(name_of(each).rpartition(".")[0] in _PLAIN_BASES for each in foreign)
        inherited = {name for each in foreign for name in namespace_of(each)}

        def is_helper(name: str, value: Any) -> bool:
            """No library looks for a private method that it does not know of."""
            is_private = name.startswith("_") and not name.endswith("_") and name not in _KNOWN_TO_LIBRARIES
            return is_plain and is_private and bool(_functions_in(value)) and name not in inherited

        names = [(name, value) for name, value in own if type(name) is str and not _BOOKKEEPING.match(name)]
        walk.tokens.append([name for name, value in names if not is_helper(name, value)])
        annotations = namespace_of(kind).get("__annotations__")
        walk.tokens.append(type(annotations) is dict and [name for name in annotations if type(name) is str])
        known = [kind, *(each for each in ancestors if key_of(each) in self.origins)]
        if not is_plain or any(map(_reads_descriptions, known)):
            functions = [each for _, value in own for each in _functions_in(value) if type(each) is types.FunctionType]
            walk.tokens += [description_of_class(kind), *map(description_of, functions)]
