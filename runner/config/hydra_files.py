"""Hydra's view of the config folders, as two of its plugins: our own reader, with the user's files ahead of ours."""

import builtins
import re
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf

from learners.core.errors import BestkError
from runner.config.catalogue import BUILT_IN, ROOT, default_options, find_file, options_in, read_option
from runner.config.yaml_files import read_yaml

SCHEME = "bestk"
PACKAGE_HEADER = re.compile(r"(?:\s*#.*\n)*?\s*#\s*@package\s+(\S+)")
# Hydra makes its plugins itself, so this is how they learn the folders and the name of the root config.
IN_USE: ContextVar[tuple[tuple[Path, ...], str]] = ContextVar("config folders", default=((), ROOT))


class BestkSearchPath(SearchPathPlugin):
    """Adds nothing while an app that calls us composes a config of its own."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        folders, _ = IN_USE.get()
        for folder in reversed(folders):
            search_path.prepend(SCHEME, f"{SCHEME}://{folder}")


class BestkFolder(ConfigSource):
    @staticmethod
    def scheme() -> str:
        return SCHEME

    def available(self) -> bool:
        return True

    def is_group(self, config_path: str) -> bool:
        return Path(self.path, config_path).is_dir()

    def is_config(self, config_path: str) -> bool:
        return find_file(Path(self.path), config_path) is not None

    def list(self, config_path: str, results_filter: ObjectType | None) -> builtins.list[str]:
        return [] if results_filter == ObjectType.GROUP else [*options_in([Path(self.path)], config_path)]

    def load_config(self, config_path: str) -> ConfigResult:
        path, (_, root) = find_file(Path(self.path), config_path), IN_USE.get()
        assert path is not None
        content = read_option(path, config_path)
        header = PACKAGE_HEADER.match(path.read_text("utf-8-sig", "replace"))
        package = header[1] if header else None
        if config_path == root and path.parent != BUILT_IN:
            content = _as_root(content)
        elif config_path.startswith("experiment/"):
            content, package = _as_experiment(content), package or "_global_"
        return ConfigResult(self.provider, self.full_path(), OmegaConf.create(content), {"package": package})


def _as_experiment(content: dict[str, Any]) -> dict[str, Any]:
    picks, others, keys = _take_picks(content, set(default_options()) - {"experiment"})
    return keys | {"defaults": [*others, *({f"override /{group}": option} for group, option in picks.items())]}


def _as_root(content: dict[str, Any]) -> Any:
    """A user's root config need only hold what differs from the built-in one."""
    built_in = read_yaml(BUILT_IN / f"{ROOT}.yaml")
    usual = {key: option for entry in built_in.pop("defaults") if entry != "_self_" for key, option in entry.items()}
    picks, others, keys = _take_picks(content, set(map(_group_of, usual)))
    entries = [{key: picks.get(_group_of(key), option)} for key, option in usual.items()]
    entries += [entry for entry in others if entry not in ("_self_", ROOT)]
    # Later wins: the options, this file's keys, the experiment. Hydra wants its `override` entries last of all.
    defaults = sorted([*entries, "_self_"], key=lambda entry: (_is_override(entry), _group_of(entry) == "experiment"))
    return OmegaConf.merge(built_in, keys, {"defaults": defaults})


def _take_picks(content: dict[str, Any], groups: set[str]) -> tuple[dict[str, Any], list[Any], dict[str, Any]]:
    """The option picked in each group, however that was written; the other entries of `defaults`; the other keys.

    Left among the keys, a bare `learner: knn` would outlast another pick on the command line.
    """
    keys = dict(content)
    entries = keys.pop("defaults", None) or []
    if not isinstance(entries, list):
        raise BestkError("`defaults` must be a list, with a line such as `- override /learner: knn` for each pick.")
    listed = [entry for entry in entries if isinstance(entry, dict) and _group_of(entry) in groups]
    picks = {_group_of(key): option for entry in listed for key, option in entry.items()}
    picks |= {group: keys.pop(group) for group in sorted(groups) if isinstance(keys.get(group), str)}
    return picks, [entry for entry in entries if entry not in listed], keys


def _group_of(entry: Any) -> str:
    return _key_of(entry).removeprefix("override ").strip(" /")


def _is_override(entry: Any) -> bool:
    return _key_of(entry).startswith("override ")


def _key_of(entry: Any) -> str:
    return str(next(iter(entry), "") if isinstance(entry, dict) else entry)
