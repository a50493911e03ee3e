"""A copy has the work tree's bytecode, which names the work tree's files. Python corrects that, and pytest does not."""

from __future__ import annotations

from pathlib import Path
from types import CodeType
from typing import Any

from _pytest.assertion import rewrite


def _renamed(code: CodeType, path: str) -> CodeType:
    constants = tuple(_renamed(each, path) if isinstance(each, CodeType) else each for each in code.co_consts)
    return code.replace(co_filename=path, co_consts=constants)


def correct_file_names() -> None:
    read = rewrite._read_pyc

    def read_and_rename(source: Path, *more: Any) -> CodeType | None:
        code = read(source, *more)
        return _renamed(code, str(source)) if code and code.co_filename != str(source) else code

    vars(rewrite)["_read_pyc"] = read_and_rename
