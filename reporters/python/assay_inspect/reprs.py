"""Which reprs are safe to call. Any other may run a query, use up an iterator, alter its object or never return."""

from __future__ import annotations

import dis
import functools
import gc
import types
from typing import Any

SCALARS = (type(None), bool, int, float, complex, str, bytes)
_VALUE_MODULES = {"datetime", "decimal", "fractions", "ipaddress", "pathlib", "pathlib._local", "re", "uuid"}
_HARMLESS_BUILTINS = {"type", "repr", "str", "len", "hex", "id"}
_HARMLESS_ATTRIBUTES = {"__class__", "__name__", "__qualname__", "format", "join"}
# They build a text and choose between texts. There is no store and no loop among them.
_HARMLESS_OPERATIONS = (
    *("RESUME", "NOP", "NOT_TAKEN", "COPY", "POP_TOP", "PUSH_NULL", "PRECALL", "CALL", "KW_NAMES", "RETURN_"),
    *("LOAD_CONST", "LOAD_SMALL_INT", "BUILD_STRING", "BUILD_TUPLE", "FORMAT_", "CONVERT_VALUE", "TO_BOOL", "IS_OP"),
    *("BINARY_OP", "BINARY_ADD", "BINARY_MODULO", "POP_JUMP_IF", "POP_JUMP_FORWARD", "JUMP_FORWARD", "JUMP_IF"),
)
_MOST_ITEMS = 20
_mro = vars(type)["__mro__"].__get__
_namespace = vars(type)["__dict__"].__get__


def class_attribute(kind: type, name: str) -> Any:
    """As it is stored, so that no descriptor or metaclass runs."""
    return next((_namespace(each)[name] for each in _mro(kind) if name in _namespace(each)), None)


def stored_attributes(value: object) -> dict[str, Any]:
    """Those in the object's dictionary and slots."""
    kind = type(value)
    holder = class_attribute(kind, "__dict__")
    is_native = type(holder) in (types.GetSetDescriptorType, types.MemberDescriptorType)
    stored = dict(holder.__get__(value)) if is_native else {}
    for each in _mro(kind):
        for name, slot in _namespace(each).items() if "__slots__" in _namespace(each) else ():
            if type(slot) is types.MemberDescriptorType:
                try:
                    stored[name] = slot.__get__(value)
                except AttributeError:  # not set yet
                    continue
    return stored


def unprinted_fields(kind: type) -> set[str]:
    """Those that a dataclass or an attrs class keeps out of its repr, as it may a secret."""
    declared = class_attribute(kind, "__dataclass_fields__") or class_attribute(kind, "__attrs_attrs__") or ()
    fields = map(stored_attributes, declared.values() if type(declared) is dict else declared)
    return {each["name"] for each in fields if each.get("repr") is False}


def has_safe_repr(value: object) -> bool:
    kind = type(value)
    method = class_attribute(kind, "__repr__")
    if type(method) is types.WrapperDescriptorType:
        return method.__objclass__ is not object and all(_is_plain(each, 1) for each in gc.get_referents(value))
    if type(method) is not types.FunctionType:
        return False
    if method.__module__ in _VALUE_MODULES:
        return True
    reads = _attributes_read(method.__code__)
    if reads is None or type(class_attribute(kind, "__getattribute__")) is not types.WrapperDescriptorType:
        return False
    stored = stored_attributes(value)
    is_rebound = any(name in method.__globals__ for name in _HARMLESS_BUILTINS)
    return not is_rebound and all(name in stored and _is_data(kind, name, stored[name]) for name in reads)


def _is_data(kind: type, name: str, value: object) -> bool:
    descriptor = type(class_attribute(kind, name))
    is_computed = descriptor is not types.MemberDescriptorType and class_attribute(descriptor, "__get__")
    return not is_computed and type(value) is not type and _is_plain(value, 2)


def _is_plain(value: Any, depth: int) -> bool:
    kind = type(value)
    if kind in (str, bytes):
        return len(value) <= 10_000
    if kind in (list, tuple, set, frozenset, dict):
        items = [*value, *value.values()] if kind is dict and len(value) <= _MOST_ITEMS else value
        return depth > 0 and len(value) <= _MOST_ITEMS and all(_is_plain(each, depth - 1) for each in items)
    return kind in SCALARS or kind is type


@functools.lru_cache(maxsize=1000)
def _attributes_read(code: types.CodeType) -> frozenset[str] | None:
    """Of a repr that only formats attributes of `self`. Nothing if it does anything else."""
    steps = list(dis.get_instructions(code))
    reads = set()
    for index, step in enumerate(steps):
        name, argument = step.opname, step.argval
        if name.startswith("LOAD_FAST"):
            is_for_type = steps[index - 1].argval == "type" and steps[index - 1].opname == "LOAD_GLOBAL"
            is_harmless = type(argument) is str and (is_for_type or steps[index + 1].opname == "LOAD_ATTR")
        elif name in ("LOAD_ATTR", "LOAD_METHOD"):
            is_own = steps[index - 1].opname.startswith("LOAD_FAST") and argument != "__class__"
            reads.update([argument] if is_own else [])
            is_harmless = is_own or argument in _HARMLESS_ATTRIBUTES
        elif name == "LOAD_GLOBAL":
            is_harmless = argument in _HARMLESS_BUILTINS
        else:
            is_harmless = name.startswith(_HARMLESS_OPERATIONS)
        if not is_harmless:
            return None
    return frozenset(reads)
