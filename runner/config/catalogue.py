"""Where options come from: the user's folders first, then the built-in one."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from runner.config.yaml_files import read_yaml

BUILT_IN = Path(str(files("bestk_conf")))
ROOT = "config"
SUFFIXES = (".yaml", ".yml")


def find_file(folder: Path, name: str) -> Path | None:
    """`name` is such as learner/knn, with or without its suffix. No name leads out of the folder."""
    if ".." in Path(name).parts:
        return None
    candidates = [folder / name] if name.endswith(SUFFIXES) else [folder / (name + suffix) for suffix in SUFFIXES]
    return next((path for path in candidates if path.is_file()), None)


def read_option(path: Path, name: str) -> dict[str, Any]:
    """A file that lists its own name under `defaults` means the built-in option whose place it takes."""
    content, built_in = read_yaml(path), find_file(BUILT_IN, name)
    defaults = content.get("defaults")
    if built_in and isinstance(defaults, list) and path.stem in defaults:
        inherited = read_yaml(built_in)
        if "defaults" not in inherited:
            return inherited | content | {"defaults": [entry for entry in defaults if entry != path.stem]}
    return content


def options_in(folders: Sequence[Path], group: str) -> dict[str, Path]:
    """Each option of a group, with the file that counts: the one in the earliest folder."""
    paths = (path for folder in reversed(folders) for path in (folder / group).glob("*") if path.suffix in SUFFIXES)
    return dict(sorted({path.stem: path for path in paths}.items()))


@cache
def default_options() -> dict[str, str | None]:
    """The groups of the root config, each with its default option."""
    entries = [entry for entry in read_yaml(BUILT_IN / f"{ROOT}.yaml")["defaults"] if isinstance(entry, dict)]
    return {group: option for entry in entries for group, option in entry.items() if "hydra/" not in group}


@cache
def built_in_classes(group: str) -> dict[str, Any]:
    """The `_target_` of each built-in option."""
    return {name: read_yaml(path).get("_target_") for name, path in options_in([BUILT_IN], group).items()}
