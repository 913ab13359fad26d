"""Hydra's view of the config files. The one place that leans on Hydra's internals, which is why its version is capped.

Hydra's own entry points keep their state in singletons, and would mix our configs with those of an app that calls us.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import ConfigRepository
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.core_plugins.structured_config_source import StructuredConfigSource
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import ConfigSearchPath
from hydra.plugins.config_source import ConfigResult, ConfigSource
from omegaconf import OmegaConf

from learners.core.errors import BestkError
from runner.config.catalogue import BUILT_IN, ROOT, default_options, find_file, read_option
from runner.config.yaml_files import read_yaml

HYDRA_BEHAVIOUR = "1.3"


class Loader(ConfigLoaderImpl):
    def __init__(self, folders: Sequence[Path], root: str) -> None:
        self.config_search_path = create_config_search_path(None)
        for folder in reversed([*folders, BUILT_IN]):
            self.config_search_path.prepend("bestk", f"file://{folder}")
        self.repository = _Repository(self.config_search_path, root)


@contextmanager
def hydra_behaviour() -> Iterator[None]:
    """Hydra's `version_base`, for a while."""
    holder = version.VersionBase.instance()
    before = holder.version_base
    version.setbase(HYDRA_BEHAVIOUR)
    try:
        yield
    finally:
        holder.version_base = before


class _Repository(ConfigRepository):
    def __init__(self, search_path: ConfigSearchPath, root: str) -> None:
        self.root = root
        super().__init__(search_path)

    def initialize_sources(self, config_search_path: ConfigSearchPath) -> None:
        super().initialize_sources(config_search_path)
        *sources, store = self.sources
        self.sources = [
            *(_Folder(each.provider, each.path, self.root) if each.scheme() == "file" else each for each in sources),
            _HydrasOwn(store.provider, store.full_path()),
        ]

    def get_schema_source(self) -> ConfigSource:
        """Holds nothing. Hydra would check our `config` against any schema of that name in its store."""
        return FileConfigSource("schema", os.devnull)


class _HydrasOwn(StructuredConfigSource):
    """The part of the process-wide config store that belongs to Hydra and its plugins."""

    def is_group(self, config_path: str) -> bool:
        return config_path.partition("/")[0] in ("", "hydra") and super().is_group(config_path)

    def is_config(self, config_path: str) -> bool:
        return config_path.startswith(("hydra/", "_dummy")) and super().is_config(config_path)


class _Folder(FileConfigSource):
    def __init__(self, provider: str, path: str, root: str) -> None:
        super().__init__(provider, f"file://{path}")
        self.root = root

    def is_config(self, config_path: str) -> bool:
        return find_file(Path(self.path), config_path) is not None

    def load_config(self, config_path: str) -> ConfigResult:
        path = find_file(Path(self.path), config_path)
        assert path is not None
        content = read_option(path, config_path)
        header = self._get_header_dict(path.read_text("utf-8-sig", "replace"))
        if config_path == self.root and path.parent != BUILT_IN:
            content = _over_built_in_root(_with_picks(content))
        if config_path.startswith("experiment/"):
            header["package"] = header["package"] or "_global_"
            content = _with_picks(content)
        return ConfigResult(self.provider, self.full_path(), OmegaConf.create(content), header)


def _with_picks(content: dict[str, Any]) -> dict[str, Any]:
    """Every way to pick an option, as Hydra's `override /learner: knn`.

    A bare `learner: knn` among the keys would otherwise outlast another pick on the command line.
    """
    groups = default_options().keys() - {"experiment"}
    entries, picks = [], {}
    listed = content.get("defaults") or []
    if not isinstance(listed, list):
        raise BestkError("`defaults` must be a list, with a line such as `- override /learner: knn` for each pick.")
    for entry in listed:
        key = next(iter(entry)) if isinstance(entry, dict) and len(entry) == 1 else ""
        if (group := str(key).removeprefix("override ").strip(" /")) in groups:
            picks[group] = entry[key]
        else:
            entries.append(entry)
    bare = {key: value for key, value in content.items() if key in groups and isinstance(value, str)}
    entries += [{f"override /{group}": option} for group, option in (picks | bare).items()]
    return {key: value for key, value in content.items() if key not in bare} | {"defaults": entries}


def _over_built_in_root(own: dict[str, Any]) -> dict[str, Any]:
    """A user's root config need only hold what differs from the built-in one."""
    root = read_yaml(BUILT_IN / f"{ROOT}.yaml")
    defaults = root.pop("defaults")
    for entry in own.pop("defaults", None) or []:
        if isinstance(entry, dict) and len(entry) == 1:
            ((key, option),) = entry.items()
            group = str(key).split()[-1].lstrip("/")
            slots = (each for each in defaults if isinstance(each, dict) and next(iter(each)).split()[-1] == group)
            if slot := next(slots, None):
                slot[next(iter(slot))] = option
                continue
            if str(key).startswith("override "):
                defaults.append(entry)
                continue
        if entry not in ("_self_", ROOT):
            defaults.insert(defaults.index("_self_"), entry)
    merged = OmegaConf.to_container(OmegaConf.merge(root, own))
    assert isinstance(merged, dict)
    return {"defaults": defaults} | {str(key): value for key, value in merged.items()}
