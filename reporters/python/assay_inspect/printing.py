"""Prints a value from what it stores, in bounded time and space. None of its code that could have an effect runs."""

from __future__ import annotations

import collections
import enum
import itertools
import types
from collections.abc import Callable, Iterable
from typing import Any

from assay_shared.unpatched import environment_type

from assay_inspect.reprs import SCALARS, class_attribute, has_safe_repr, stored_attributes, unprinted_fields
from assay_inspect.signals import pass_on_if_from_handler

_MOST_DEPTH = 4
_SEQUENCES: dict[Any, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", collections.deque: "[]"}
_VIEWS: tuple[Any, ...] = (type({}.keys()), type({}.values()), type({}.items()))
_NAMED = (types.FunctionType, types.BuiltinFunctionType, types.GeneratorType, types.CoroutineType)
_name_of = vars(type)["__name__"].__get__


def printed(value: object, room: int = 500) -> str:
    """`room` is a number of characters, which the result may pass by a few brackets."""
    return _Printer(room).print(value, 0)


def is_code(value: object) -> bool:
    return issubclass(type(value), (type, types.ModuleType, types.MethodType, *_NAMED[:2]))


def error_text(error: BaseException) -> str:
    arguments = vars(BaseException)["args"].__get__(error)
    kind = _name_of(type(error))
    if len(arguments) == 1 and type(arguments[0]) is str and not issubclass(type(error), KeyError):
        return f"{kind}: {arguments[0][:500]}"
    return f"{kind}: {printed(arguments[0] if len(arguments) == 1 else arguments)}" if arguments else kind


def _rank(name: str, value: Any) -> tuple[bool, bool, bool]:
    """Room goes first to what tells one object from another: what is set, public and short."""
    kind = type(value)
    is_blank = value is None or kind in (bool, *_NAMED) or (kind in (str, dict, *_SEQUENCES) and not value)
    return is_blank, str(name).startswith("_"), kind not in SCALARS and not issubclass(kind, (type, enum.Enum))


class _Printer:
    def __init__(self, room: int) -> None:
        self._room = room
        self._open: set[int] = set()

    def print(self, value: Any, depth: int) -> str:
        if id(value) in self._open:
            return "<cycle>"
        self._open.add(id(value))
        room = self._room
        try:
            text = self._text(value, depth)
        except Exception as error:  # a repr that throws, or another thread's edit
            pass_on_if_from_handler(error)
            text = f"<{_name_of(type(value))}>"
        self._open.discard(id(value))
        self._room = room - len(text)
        return text

    def _cut(self, text: str, depth: int) -> str:
        most = max(self._room if depth == 0 else min(self._room, 120), 20)
        return text if len(text) <= most else text[:most] + "…"

    def _text(self, value: Any, depth: int) -> str:
        kind = type(value)
        name = _name_of(kind)
        if kind in (str, bytes, bytearray):
            text = self._cut(repr(value[: max(self._room, 20)]), depth)
            return f"{text} ({len(value)} long)" if text.endswith("…") else text
        if kind in SCALARS:
            return self._cut(repr(value), depth)
        if issubclass(kind, enum.Enum) and stored_attributes(value).get("_name_"):
            return f"{name}.{stored_attributes(value)['_name_']}"
        if issubclass(kind, (dict, *_SEQUENCES, *_VIEWS)):
            return self._container(value, name, depth)
        for scalar in (str, bytes, int, float):
            if issubclass(kind, scalar):
                return f"{name}({self._cut(vars(scalar)['__repr__'](value), depth)})"
        if is_code(value) or kind in _NAMED:
            return self._code(value, name)
        if issubclass(kind, BaseException):
            return self._items(f"{name}(", vars(BaseException)["args"].__get__(value), ")", depth, self.print)
        if kind is environment_type:
            return "<environ>"
        if has_safe_repr(value):
            try:
                return self._cut(" ".join(repr(value).split()), depth)
            except Exception as error:  # its attributes say more than its error
                pass_on_if_from_handler(error)
                return self._object(value, name, depth)
        return self._object(value, name, depth)

    def _code(self, value: Any, name: str) -> str:
        if issubclass(type(value), type):
            return f"<class {_name_of(value)}>"
        if issubclass(type(value), types.ModuleType):
            return f"<module {stored_attributes(value).get('__name__')}>"
        function = value.__func__ if type(value) is types.MethodType else value
        kind = "function" if is_code(value) else name
        return f"<{kind} {function.__name__}>" if type(function) in _NAMED else f"<{kind}>"

    def _container(self, value: Any, name: str, depth: int) -> str:
        kind = type(value)
        base = next(each for each in (collections.OrderedDict, dict, *_SEQUENCES, *_VIEWS) if issubclass(kind, each))
        if base is collections.OrderedDict and not all(type(key) in SCALARS for key in dict.keys(value)):
            base = dict  # its own order takes each key's `__hash__`
        size = base.__len__(value)
        fields = class_attribute(kind, "_fields") if base is tuple else None
        if type(fields) is tuple:
            return self._items(f"{name}(", zip(fields, base.__iter__(value)), ")", depth, self._attribute, size)
        if issubclass(kind, dict):
            text = self._items("{", base.items(value), "}", depth, self._entry, size)
        else:
            opening, closing = _SEQUENCES.get(base, "[]")
            closing = ",)" if base is tuple and size == 1 else closing
            text = self._items(opening, base.__iter__(value), closing, depth, self.print, size)
        if base in (set, frozenset) and size == 0:
            return f"{name}()"
        return text if kind in (dict, list, tuple, set) else f"{name}({text})"

    def _object(self, value: object, name: str, depth: int) -> str:
        hidden = unprinted_fields(type(value))
        stored = [
            each
            for each in stored_attributes(value).items()
            if not (str(each[0]).startswith("__") or each[0] in hidden)
        ]
        stored.sort(key=lambda each: _rank(*each))
        return self._items(f"{name}(", stored, ")", depth, self._attribute, len(stored)) if stored else f"<{name}>"

    def _attribute(self, item: tuple[str, object], depth: int) -> str:
        return f"{item[0]}={self.print(item[1], depth)}"

    def _entry(self, item: tuple[object, object], depth: int) -> str:
        return f"{self.print(item[0], depth)}: {self.print(item[1], depth)}"

    def _items(
        self, opening: str, items: Iterable[Any], closing: str, depth: int, show: Callable[..., str], size: int = 0
    ) -> str:
        room = self._room - len(opening)
        texts: list[str] = []
        for item in itertools.islice(items, 100 if depth < _MOST_DEPTH else 0):
            if room <= 0:
                break
            # One large item leaves room for those after it.
            self._room = room if len(texts) + 1 >= size else max(room // 2, min(room, 60))
            texts.append(show(item, depth + 1))
            room -= len(texts[-1]) + 2
        if size > len(texts):
            texts.append(f"…{size - len(texts)} more" if texts else "…")
        return opening + ", ".join(texts) + closing
