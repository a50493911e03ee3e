"""Names a file's test as the engine does (`testName` in src/assertions/suite.ts)."""

from __future__ import annotations

import codecs
import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from pytest_assay_mcp.suite import YAML_FILE

_MOST_BYTES = 1024 * 1024
_DEEPEST = 100
_NULLS = ("", "~", "null", "Null", "NULL")
# Each refuses a little that the engine reads: libyaml JSON's surrogate pairs, and the other tabs between tokens.
_LOADERS = (getattr(yaml, "CBaseLoader", yaml.BaseLoader), yaml.BaseLoader)
# To the engine these are plain text. PyYAML refuses them or breaks the line, so it gets private-use characters instead.
_SPECIAL = {*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029} - set(b"\t\n\r")
_MASK = {code: 0x100000 + code for code in _SPECIAL}
_UNMASK = {mask: code for code, mask in _MASK.items()}


class _UnreadableError(Exception):
    """The engine fails the file when it runs, and says why."""


def name_of(file: Path) -> str:
    """Its `name` as it is spelled, or the file's stem if it has none or cannot be read."""
    for loader in _LOADERS:
        with contextlib.suppress(OSError, ValueError, yaml.YAMLError, _UnreadableError):
            title = _title_in(_text_of(file).translate(_MASK), loader)
            if not title:
                break
            return title.translate(_UNMASK).encode("utf-16", "surrogatepass").decode("utf-16")
    return YAML_FILE.sub("", file.name)


def _text_of(file: Path) -> str:
    if file.stat().st_size > _MOST_BYTES:
        raise _UnreadableError
    data = file.read_bytes()
    return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")


def _title_in(text: str, loader: Any) -> str | None:
    events = yaml.parse(text, loader)
    roots = (_read(next(events), events, {}, 0) for event in events if isinstance(event, yaml.DocumentStartEvent))
    documents = [root for root in roots if not (isinstance(root, yaml.ScalarEvent) and root.value == "")]
    name = documents[0].get("name") if len(documents) == 1 and isinstance(documents[0], dict) else None
    if not isinstance(name, yaml.ScalarEvent):
        return None
    is_null = name.value in _NULLS and not name.style and name.tag != "tag:yaml.org,2002:str"
    return None if is_null else name.value


def _read(event: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    """A dict, a list or a scalar's event. PyYAML's loaders refuse a reused anchor and accept a repeated key."""
    if depth > _DEEPEST:
        raise _UnreadableError
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise _UnreadableError
        return anchors[event.anchor]
    value = event
    if isinstance(event, yaml.CollectionStartEvent):
        items = []
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            items.append(_read(inner, events, anchors, depth + 1))
        value = _mapping(items[::2], items[1::2]) if isinstance(event, yaml.MappingStartEvent) else items
    if event.anchor:
        anchors[event.anchor] = value
    return value


def _mapping(keys: list[Any], values: list[Any]) -> dict[str, Any]:
    own = {key.value: value for key, value in zip(keys, values) if isinstance(key, yaml.ScalarEvent)}
    if len(own) < len(keys):
        raise _UnreadableError
    merged = own.pop("<<", [])
    for each in merged if isinstance(merged, list) else [merged]:
        if not isinstance(each, dict):
            raise _UnreadableError
        own = {**each, **own}
    return own
