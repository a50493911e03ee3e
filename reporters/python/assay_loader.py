"""Loads Assay's modules so that no tool takes them for the project's code. Import it before any of them.

They lie outside site-packages, so `--cov` would count their lines and Hypothesis would draw their constants as inputs.
Both pass over code that has no file.
"""

from __future__ import annotations

import os
import sys
import types
from importlib.machinery import FileFinder, SourceFileLoader

FOLDER = os.path.dirname(globals().pop("__file__"))


def _renamed(code: types.CodeType) -> types.CodeType:
    constants = tuple(_renamed(each) if isinstance(each, types.CodeType) else each for each in code.co_consts)
    return code.replace(co_filename=code.co_filename.replace(FOLDER, "<assay>"), co_consts=constants)


class _Loader(SourceFileLoader):
    def exec_module(self, module: types.ModuleType) -> None:
        code = self.get_code(module.__name__)
        assert code
        del module.__file__
        exec(_renamed(code), vars(module))


# These two run again for a late import, when coverage may have started.
for _function in (_renamed, _Loader.exec_module):
    _function.__code__ = _renamed(_function.__code__)
for _folder in (FOLDER, *(entry.path for entry in os.scandir(FOLDER) if entry.is_dir())):
    sys.path_importer_cache[_folder] = FileFinder(_folder, (_Loader, [".py"]))
