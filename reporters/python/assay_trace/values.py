"""Fingerprints a value by what it holds, without running any of the project's code."""

from __future__ import annotations

import collections
import functools
import gc
import io
import sys
import threading
import types
import weakref
from typing import Any, NamedTuple

from assay_shared.unpatched import environment_type, os

from assay_trace.outline import digest
from assay_trace.places import Places, file_of, is_standard

# As good as id(), which would call the audit hook each time.
key_of = object.__hash__
get_referents = gc.get_referents

_MOST_DEPTH = 14
_MOST_OBJECTS = 20_000
_ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, range, type(...), type(NotImplemented)})
_IMMUTABLE = {*_ATOMS, object, tuple, frozenset}
_CACHED_FUNCTION = type(functools.lru_cache(print))
# They belong to the process or to the runner, and hold nothing that the project made.
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_BY_TYPE = {key_of(each) for each in (io.IOBase.__base__, threading.Thread, environment_type, *_LOCKS)}
_RUNNER = (
    "_pytest.config",
    "_pytest.logging",
    "_pytest.main",
    "_pytest.nodes",
    "_pytest.python",
    "_pytest.terminal",
    "_pytest.tmpdir",
    "pluggy",
)
# Written in C, and all that they hold is in sight of the garbage collector.
_TRANSPARENT = {"builtins", "functools", "_functools", "types", "typing", "operator", "collections", "_collections"}
_STATELESS = {"_abc", "_contextvars"}
_IS_HEAP_TYPE, _IS_IMMUTABLE_TYPE = 1 << 9, 1 << 8


class Fingerprint(NamedTuple):
    hash: str
    # Part of the value could not be seen.
    is_opaque: bool
    # Part of it was passed over, because it changes for reasons that concern no test.
    is_partial: bool
    # It has an iterator or a generator of random numbers, which moves on unseen.
    is_restless: bool
    # The project's functions, classes and modules in it, as `FILE\0NAME` or `FILE`.
    holds: set[str]
    # Its parts that can be altered in place.
    mutable: list[Any]


def namespace_of(owner: Any) -> dict[str, Any]:
    """The very dictionary of a module or class."""
    if issubclass(type(owner), type):
        proxy = type.__dict__["__dict__"].__get__(owner)
        return get_referents(proxy)[0]
    return object.__getattribute__(owner, "__dict__")


def name_of(kind: type) -> str:
    module = type.__dict__["__module__"].__get__(kind)
    return f"{module if type(module) is str else ''}.{type.__dict__['__qualname__'].__get__(kind)}"


def bases_of(kind: type) -> tuple[type, ...]:
    return type.__dict__["__mro__"].__get__(kind)


def is_generated(code: types.CodeType) -> bool:
    """As by `exec`, or from a template."""
    return not code.co_filename.endswith(".py") and not is_standard(code.co_filename)


def codes_in(code: types.CodeType) -> list[types.CodeType]:
    return [code, *(inner for each in code.co_consts if type(each) is types.CodeType for inner in codes_in(each))]


def _spelled(annotations: dict[str, Any]) -> list[tuple[str, str]]:
    def spell(note: Any, depth: int) -> str:
        if type(note) is str or issubclass(type(note), type):
            return note if type(note) is str else name_of(note)
        is_generic = depth < 4 and name_of(type(note)).startswith(("typing.", "types."))
        parts = [getattr(note, "__origin__", None), *getattr(note, "__args__", ())] if is_generic else []
        return type(note).__name__ + repr([spell(each, depth + 1) for each in parts])

    return [(name, spell(note, 0)) for name, note in annotations.items()]


def description_of(function: Any) -> str:
    try:
        notes = _spelled(function.__annotations__)
    except Exception:  # from Python 3.14 they are evaluated only now
        notes = []
    return digest([function.__doc__, notes])


def description_of_class(kind: type) -> str:
    text, notes = (namespace_of(kind).get(name) for name in ("__doc__", "__annotations__"))
    return digest([type(text) is str and text, type(notes) is dict and _spelled(notes)])


class _Kind(NamedTuple):
    name: str
    # The nearest of its bases that is written in C.
    base: Any
    is_ignored: bool
    slots: list[Any]
    # Gives an instance's `__dict__`, which a proxy would answer for with code of its own.
    attributes: Any
    own: type


_kinds: dict[int, _Kind] = {}


def _is_native(kind: type) -> bool:
    flags = type.__dict__["__flags__"].__get__(kind)
    has_own_new = type(namespace_of(kind).get("__new__")) is types.BuiltinFunctionType
    return not flags & _IS_HEAP_TYPE or bool(flags & _IS_IMMUTABLE_TYPE) or has_own_new


def _kind_of(kind: type) -> _Kind:
    if key_of(kind) not in _kinds:
        name, bases = name_of(kind), bases_of(kind)
        written = [list(namespace_of(each).values()) for each in bases if not _is_native(each)]
        slots = [each for values in written for each in values if type(each) is types.MemberDescriptorType]
        getters = (namespace_of(each).get("__dict__") for each in bases)
        getter = next((each for each in getters if type(each) is types.GetSetDescriptorType), None)
        is_text = kind is io.StringIO or kind is io.BytesIO
        is_runners = name.startswith(tuple(each + "." for each in _RUNNER))
        is_ignored = is_runners or (not is_text and not _BY_TYPE.isdisjoint(map(key_of, bases)))
        _kinds[key_of(kind)] = _Kind(name, next(filter(_is_native, bases)), is_ignored, slots, getter, kind)
    return _kinds[key_of(kind)]


class Walk:
    """Goes through one value. It stops at the project's own functions and classes, which have names of their own."""

    def __init__(self, places: Places, origins: dict[int, str]) -> None:
        self._places = places
        self._origins = origins
        self._seen: dict[int, int] = {}
        self._alive: list[Any] = []
        self._is_opaque = self._is_partial = self._is_restless = False
        self._holds: set[str] = set()
        self._mutable: list[Any] = []
        self.tokens: list[Any] = []

    def result(self) -> Fingerprint:
        try:
            hashed = digest(self.tokens)
        except ValueError:  # an integer too long to print
            hashed, self._is_opaque = "", True
        return Fingerprint(hashed, self._is_opaque, self._is_partial, self._is_restless, self._holds, self._mutable)

    def add(self, value: Any, depth: int = 0) -> None:
        kind = type(value)
        if type(kind) is type and kind in _ATOMS:
            self.tokens.append(value)
            return
        key = key_of(value)
        if key in self._origins:
            self._holds.add(self._origins[key])
            self.tokens.append(self._origins[key])
        elif key in self._seen:
            self.tokens.append(("again", self._seen[key]))
        elif depth > _MOST_DEPTH or len(self._seen) > _MOST_OBJECTS:
            self._is_opaque = True
        else:
            self._seen[key] = len(self._seen)
            self._alive.append(value)
            self.tokens.append(_kind_of(kind).name)
            try:
                self._add_object(value, kind, depth + 1)
            except Exception:
                self._is_opaque = True

    def add_all(self, values: Any, depth: int) -> None:
        self.tokens.append(len(values))
        for each in values:
            self.add(each, depth)

    def add_function(self, function: Any, depth: int) -> None:
        code = function.__code__
        count = code.co_argcount + code.co_kwonlyargcount
        self.tokens += [function.__qualname__, code.co_varnames[:count], code.co_argcount, code.co_posonlyargcount]
        self.tokens.append(code.co_flags & 0x2AC)  # *args, **kwargs, and generators and coroutines
        if code.co_name == "<lambda>":
            self.tokens += [code.co_code, code.co_names, [each for each in code.co_consts if type(each) in _ATOMS]]
        attributes = {name: each for name, each in function.__dict__.items() if name != "pytestmark"}
        # `super()` needs its own class, which it mentions anyway.
        closure = [cell for name, cell in zip(code.co_freevars, function.__closure__ or ()) if name != "__class__"]
        self.add_all(
            [function.__defaults__, function.__kwdefaults__, tuple(closure) or None, attributes or None], depth
        )
        if function.__dict__ or code.co_name in code.co_names:  # it may keep something on itself
            self._mutable.append(function.__dict__)

    def _add_object(self, value: Any, kind: type, depth: int) -> None:
        name = _kind_of(kind).name
        if kind is types.FunctionType:
            if file := self._places.source(value.__code__.co_filename):
                # Its decorator has put another function under its name, or an outer function has made it.
                name = getattr(value.__code__, "co_qualname", value.__qualname__)
                self._holds.add(f"{file}\0{name.partition('.<locals>')[0]}")
                # The tracer sees reads of any other's description.
                if "<locals>" in name and "__wrapped__" not in value.__dict__:
                    self.tokens.append(description_of(value))
            elif is_generated(value.__code__):
                self._add_generated(value, depth)
            elif not value.__closure__ and not value.__dict__:
                self.tokens += [value.__module__, value.__qualname__]
                return
            self.add_function(value, depth)
        elif issubclass(kind, type):
            self._add_class(value, depth)
        elif issubclass(kind, types.ModuleType):
            self.tokens.append(namespace_of(value).get("__name__"))
            self._holds.update(filter(None, [self._places.source(file_of(value))]))
        elif issubclass(kind, weakref.ReferenceType):
            target = weakref.ReferenceType.__call__(value)
            self.tokens.append(self._origins.get(key_of(target)))
            if key_of(target) in self._origins and type(target) is types.FunctionType:  # a signal's receiver
                self._holds.add(self._origins[key_of(target)])
        elif kind is _CACHED_FUNCTION:
            self._add_cached_function(value, depth)
        elif _kind_of(kind).is_ignored:
            self._is_partial |= kind not in _LOCKS
        elif name.startswith("pathlib."):  # it fills in its own attributes as it is used
            self.tokens.append(os.fspath(value))
        elif name in ("logging.Logger", "logging.RootLogger"):  # its manager leads to every other logger
            self.tokens += [value.name, value.name != "root" and value.level, value.propagate, value.disabled]
            self._mutable.append(vars(value))
            self._is_partial = True
            if value.name != "root":  # the runner adds handlers there
                self.add_all([value.handlers, value.filters], depth)
        else:
            self._add_instance(value, kind, depth)

    def _add_generated(self, function: Any, depth: int) -> None:
        """No outline has its code, or says which globals it reads."""
        for code in codes_in(function.__code__):
            self.tokens += [code.co_code, code.co_names]
            self.add_all([each for each in code.co_consts if type(each) is not types.CodeType], depth)
            self.add_all([function.__globals__.get(name) for name in code.co_names], depth)

    def _add_class(self, kind: type, depth: int) -> None:
        name = name_of(kind)
        self.tokens.append(name)
        module = sys.modules.get(namespace_of(kind).get("__module__", ""))
        if self._places.source(file_of(module)):  # made by a function, or replaced by a decorator
            self.add_all(bases_of(kind)[1:], depth)
            self.add(namespace_of(kind), depth)

    def _add_cached_function(self, function: Any, depth: int) -> None:
        """By its entries and not by their order, which every hit changes."""
        code = getattr(vars(function).get("__wrapped__"), "__code__", None)
        if code and is_standard(code.co_filename):  # such as `urlsplit`, which gives the same with or without its cache
            self.tokens.append(code.co_name)
            return
        parts = get_referents(function)
        cache = next(each for each in parts if type(each) is dict and each is not function.__dict__)
        results = {key_of(key): result for key, result in zip(parts, parts[1:])}
        is_bounded = function.cache_info().maxsize is not None
        self._mutable.append(cache)
        self.add(function.__dict__, depth)
        self.add_all([(key, results[key_of(key)] if is_bounded else each) for key, each in list(cache.items())], depth)

    def _add_instance(self, value: Any, kind: type, depth: int) -> None:
        name, base, _, slots, attributes, _ = _kind_of(kind)
        if key_of(kind) in self._origins or "<locals>" in name:
            self.add(kind, depth)
        if base is collections.defaultdict or base is collections.deque:
            self.add(base.__getattribute__(value, "maxlen" if base is collections.deque else "default_factory"), depth)
        if issubclass(base, dict):
            self._add_dictionary(value, depth)
        elif base in (list, tuple, collections.deque):
            self.add_all(list(base.__iter__(value)), depth)
        elif base in (set, frozenset):
            self._add_unordered(list(base.__iter__(value)), depth)
        elif base in _ATOMS:
            self.tokens.append(base.__repr__(value))
        elif base is not object:
            self._add_native(value, base, depth)
        if slots or base not in _IMMUTABLE:
            self._mutable.append(value)
        for slot in slots:
            self.add(_attempt(slot.__get__, value), depth)
        if base is threading.local:
            self.add(base.__getattribute__(value, "__dict__"), depth)
        elif attributes and base is not kind:
            self.add(attributes.__get__(value), depth)
            self._mutable.append(value)

    def _add_dictionary(self, value: Any, depth: int) -> None:
        is_ordered = issubclass(type(value), collections.OrderedDict)
        items = list((collections.OrderedDict if is_ordered else dict).items(value))
        if any(type(key) is str and key == "__builtins__" for key, _ in items[:12]):
            return  # a module's globals
        for key, each in items:
            # Nothing but the test that made such a key can look it up.
            target = key() if type(key) is weakref.ReferenceType else type
            if issubclass(type(target), type) or key_of(target) in self._origins:
                self.add(_without_address(key), depth)
                self.add(each, depth)

    def _add_unordered(self, values: list[Any], depth: int) -> None:
        """A set's order differs from one process to the next."""
        hashes = []
        for each in values:
            outer, seen = self.tokens, self._seen
            self.tokens, self._seen = [], {}
            self.add(_without_address(each), depth)
            hashes.append(repr(self.tokens))
            self.tokens, self._seen = outer, seen
        self.tokens.append(sorted(hashes))

    def _add_native(self, value: Any, base: Any, depth: int) -> None:
        """For an object whose class is written in C."""
        module = name_of(base).rpartition(".")[0]
        if name_of(base) == "_contextvars.ContextVar":  # its value is part of the process
            self.add_all(get_referents(value), depth)
            return
        if base is threading.local or module in _STATELESS:
            return
        if (hasattr(base, "__next__") and module != "_io") or "random" in module:
            self._is_opaque = self._is_restless = True
        elif name_of(base) == "re.Pattern":
            self.tokens += [value.pattern, value.flags]
        elif base in (types.BuiltinFunctionType, types.CodeType, types.FrameType, types.TracebackType):
            self.tokens.append(getattr(value, "__qualname__", None))
            if not issubclass(type(bound := getattr(value, "__self__", None)), types.ModuleType):
                self.add(bound, depth)
        elif module in _TRANSPARENT and base not in (bytearray, memoryview, types.GeneratorType):
            self.tokens.append(getattr(value, "__name__", None) if module == "typing" else None)
            self.add_all([each for each in get_referents(value) if each is not type(value)], depth)
        elif base.__hash__ is not None and base.__hash__ is not object.__hash__:  # a value, such as a date
            self.tokens.append(base.__repr__(value))
        elif callable(value) and type(value) is base:
            self.tokens.append(getattr(value, "__name__", None))
            self._is_partial = True
        else:
            self._is_opaque = True


def _attempt(get: Any, value: Any) -> Any:
    try:
        return get(value)
    except AttributeError:
        return ...


def _without_address(key: Any) -> Any:
    """A registry may go by `id()`, which differs in every process."""
    return "address" if type(key) is int and key % 8 == 0 and 2**44 < key < 2**48 else key
