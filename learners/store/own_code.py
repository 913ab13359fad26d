"""Finding the user's own classes, by a name in a config or in a stored model."""

import importlib.metadata
import pkgutil
import re
import site
import sys
import sysconfig
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError

BESTK_PACKAGES = ("bestk", "learners", "runner")


def locate(name: str) -> Any:
    """The object with this dotted name, installed or in the working folder. For names that the user wrote."""
    make_importable(name)
    try:
        return pkgutil.resolve_name(name)
    except Exception as error:
        cure = "Write it as module.Name, where the module is installed or is a .py file in the working folder."
        if (package := package_of(name)) in BESTK_PACKAGES and Path(f"{package}.py").exists():
            cure = f"Rename {package}.py: bestk has a package of that name."
        raise BestkError(f"Cannot import '{name}' ({type(error).__name__}: {error}). {cure}") from error


def make_importable(name: str) -> None:
    """The working folder may be a received run, so it joins the search path only for a name that is found there.

    It comes last, so that a file of the user's never hides an installed package.
    """
    if (package := package_of(name)) in sys.modules or (here := str(Path.cwd())) in sys.path:
        return
    importlib.invalidate_caches()
    spec = PathFinder.find_spec(package)
    is_installed = package in sys.stdlib_module_names or (spec and spec.has_location)
    if not is_installed and PathFinder.find_spec(package, [here]):
        sys.path.append(here)


def package_of(name: str) -> str:
    return re.split("[.:]", name)[0]


def packages_named(settings: object) -> set[str]:
    """Those other than bestk's own that a `_target_` names, at any depth."""
    if isinstance(settings, dict):
        named = {package_of(str(settings["_target_"]))} if "_target_" in settings else set()
        return named.difference(BESTK_PACKAGES) | packages_named(list(settings.values()))
    return set().union(*map(packages_named, settings)) if isinstance(settings, list) else set()


def own_source(name: str) -> Path | None:
    """The file or package that a dotted name begins with, unless it is installed or absent. Imports nothing."""
    package = package_of(name)
    spec = None if package in sys.stdlib_module_names else PathFinder.find_spec(package, [*sys.path, str(Path.cwd())])
    if spec is None:
        return None
    source = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).resolve()
    return None if _is_installed(source) else source


def _is_installed(source: Path) -> bool:
    """In Python's own folders or, as a cluster's modules are, in another whose installer has recorded it."""
    usual = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("scripts")]
    if any(source.is_relative_to(Path(folder).resolve()) for folder in usual):
        return True
    records = (each.read_text("RECORD") or "" for each in importlib.metadata.distributions(path=[str(source.parent)]))
    return any(re.search(rf"^{re.escape(source.name)}[/,]", record, re.MULTILINE) for record in records)
