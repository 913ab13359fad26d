"""Finding the user's own classes, by a name in a config or in a stored model."""

import importlib
import pkgutil
import site
import sys
import sysconfig
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError


def locate(name: str) -> Any:
    """The object with this dotted name, installed or in the working folder. For names that the user wrote."""
    _search_working_folder()
    try:
        return pkgutil.resolve_name(name)
    except Exception as error:
        raise BestkError(
            f"Cannot import '{name}' ({type(error).__name__}: {error}). "
            "Write it as module.Name, where the module is installed or is a .py file in the working folder."
        ) from error


def own_source(name: str) -> Path | None:
    """The file or package that a dotted name begins with, unless it is installed or absent. Imports nothing."""
    _search_working_folder()
    top = name.partition(".")[0]
    spec = None if top in sys.stdlib_module_names else PathFinder.find_spec(top)
    if spec is None:
        return None
    source = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).resolve()
    installed = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("scripts")]
    return None if any(source.is_relative_to(Path(folder).resolve()) for folder in installed) else source


def _search_working_folder() -> None:
    # Last, so that a file of the user's never hides an installed package.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
        importlib.invalidate_caches()
