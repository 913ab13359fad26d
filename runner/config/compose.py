"""From overrides to plain settings.

Hydra picks and merges the files. That takes a tenth of a second, so each merge is kept, and single keys are set on it.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import MISSING, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from learners.core.errors import BestkError, suggest
from runner.config.build import BASES, ROOT_KEYS
from runner.config.catalogue import BUILT_IN, ROOT, built_in_classes, default_options, find_file, options_in
from runner.config.hydra_state import initialised, interpolating
from runner.config.options import OptionFiles, folds_give_way_to_time
from runner.config.overrides import Override
from runner.config.quoting import quoted
from runner.config.text_keys import as_key

PLUGIN_EXTRAS = {"joblib": "hydra-joblib-launcher", "submitit": "hydra-submitit-launcher"}
INTERPOLATED_KEY = re.compile(r"(?<!\\)\$\{(\w+)[.}]")


@dataclass(frozen=True)
class Composed:
    """Shared between jobs: copy a part before changing it."""

    keys: dict[str, Any]  # without Hydra's own, and with interpolations still in them
    options: dict[str, str]  # the option picked in each group
    hydra: DictConfig

    @property
    def settings(self) -> dict[str, Any]:
        """A key that others interpolate is the user's own variable and no misspelling, so it is dropped once used."""
        used = INTERPOLATED_KEY.findall(repr([self.keys, self.hydra.run, self.hydra.sweep]))
        variables = set(used) - {*default_options(), *ROOT_KEYS}
        settings: dict[str, Any] = self.resolved({key: self.keys[key] for key in self.keys if key not in variables})
        return settings

    def resolved(self, value: Any, **hydra_keys: Any) -> Any:
        """`value` with its interpolations filled in from this config, and from any more of Hydra's own keys."""
        if "${" not in repr(value):
            return value
        with _short_errors():
            config = OmegaConf.create({**self.keys, "hydra": self.hydra, "_wanted_": [value]})
            config.hydra.merge_with(hydra_keys)
            with interpolating(config):
                return as_plain(config["_wanted_"], resolve=True)[0]


class Composer:
    """Remembers each combination of options that it has merged, so make a new one to see edited files."""

    def __init__(self, folders: Sequence[Path] = (), root: str = ROOT) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise BestkError(f"There is no config folder {folder}. `bestk init {folder}` writes one.")
        self.folders = (*(folder.resolve() for folder in folders), BUILT_IN)
        self.root = root
        if not any(find_file(folder, root) for folder in self.folders):
            raise BestkError(f"There is no root config '{root}'. {suggest(root, options_in(self.folders, ''))}")
        self._merged: dict[tuple[str, ...], Composed] = {}

    def compose(self, overrides: Sequence[Override]) -> Composed:
        for override in overrides:
            override.check_single()
        picks = [override for override in overrides if self._is_pick(override)]
        merged = self._merge(picks)
        keys = dict(merged.keys)
        for override in overrides:
            if override not in picks:
                keys = _with_key_set(keys, override, override.key.split("."))
        typed = {pick.key for pick in picks}
        if "data" not in typed and _means_a_file(keys, merged.options):
            return self.compose([Override("data", "file"), *overrides])
        if "estimator" not in typed and folds_give_way_to_time(keys):
            return Composed(keys, merged.options | {"estimator": "auto"}, merged.hydra)
        return Composed(keys, merged.options, merged.hydra)

    def hydra_settings(self, overrides: Sequence[Override]) -> DictConfig:
        """Hydra's own part of the config, which no swept value may change."""
        for override in overrides:
            if override.is_for_hydra and override.is_sweep:
                raise BestkError(f"{override} cannot be swept. Give Hydra's own settings one value each.")
        return self._merge([each for each in overrides if self._is_pick(each) and not each.is_sweep]).hydra

    def asks_for_sweep(self, overrides: Sequence[Override]) -> bool:
        """As an experiment does with `hydra.mode: MULTIRUN`."""
        return bool(self.hydra_settings(overrides).mode == RunMode.MULTIRUN)

    def options_of(self, group: str) -> list[str]:
        with initialised(self.folders, self.root):
            return GlobalHydra.instance().config_loader().get_group_options(group)

    def _merge(self, picks: Sequence[Override]) -> Composed:
        lines = tuple(map(_for_hydra, picks))
        if lines not in self._merged:
            with _short_errors(), initialised(self.folders, self.root):
                try:
                    config = hydra.compose(self.root, list(lines), return_hydra_config=True)
                except MissingConfigException as error:
                    raise BestkError(self._unknown_option(error.missing_cfg_file or "")) from None
            keys = {key: value for key, value in as_plain(config).items() if key != "hydra"}
            choices = config.hydra.runtime.choices.items()
            options = {group: str(option) for group, option in choices if option and group in default_options()}
            for group in {pick.key for pick in picks} & options.keys() & BASES.keys():
                keys[group] = OptionFiles(self.folders).as_picked(keys.get(group), group, options[group])
            self._merged[lines] = Composed(_without_missing(keys), options, config.hydra)
        return self._merged[lines]

    def _is_pick(self, override: Override) -> bool:
        """Whether Hydra must see this override: it names a group, or one of Hydra's own settings."""
        group = override.key.partition("@")[0]
        if override.is_for_hydra or group in default_options():
            return override.is_for_hydra or not (override.text or "").startswith("{")
        return "." not in group and bool(options_in(self.folders, group))

    def _unknown_option(self, path: str) -> str:
        group, _, option = path.rpartition("/")
        message = f"There is no option '{option}' for {group or 'the root config'}."
        nearby = [folder.name for folder in Path().glob("*/") if group and find_file(folder, path)]
        if nearby:
            return f"{message} The folder {nearby[0]} has it: add --config-dir {nearby[0]}"
        if group == "hydra/launcher" and (package := PLUGIN_EXTRAS.get(option.partition("_")[0])):
            message += f" It needs the package {package}."
        if path.startswith("data/") and Path(path.removeprefix("data/")).is_file():
            return f"{message} To read that file, write data.path={path.removeprefix('data/')}"
        return f"{message} {suggest(option, self.options_of(group) or self.options_of(group.partition('/')[0]))}"


def as_plain(config: Any, resolve: bool = False) -> Any:
    return OmegaConf.to_container(config, resolve=resolve)


def _for_hydra(pick: Override) -> str:
    value = pick.value
    if pick.prefix == "~":
        return str(pick)
    if pick.key not in default_options():
        return f"{pick.prefix}{pick.key}={quoted(value)}" if isinstance(value, str) else str(pick)
    # Each of these groups is in the root config already, so the + that Hydra's users often add is dropped.
    return (
        f"~{pick.key}"
        if value is None
        else f"{pick.key}={quoted(value if isinstance(value, str) else pick.text or '')}"
    )


def _with_key_set(keys: dict[str, Any], override: Override, path: list[str]) -> dict[str, Any]:
    """A changed copy. OmegaConf is slow, so it gets only what takes more than an assignment, and only that key."""
    name, *inner = path
    if inner and inner[0].isidentifier() and isinstance(keys.get(name), dict):
        return keys | {name: _with_key_set(keys[name], override, inner)}
    is_assigned = override.prefix != "~" and "{" not in str(override.text)  # neither merged nor interpolated
    if is_assigned and not inner and name.isidentifier():
        return keys | {name: override.value}
    config = OmegaConf.create({name: keys[name]} if name in keys else {})
    _apply(override, path, config)
    changed = dict(as_plain(config))
    return {key: value for key, value in (keys | changed).items() if key != name or key in changed}


def _apply(override: Override, path: list[str], config: DictConfig) -> None:
    """Any key may be set, with or without a +. The schemas then refuse those that mean nothing."""
    value = override.value
    try:
        if override.prefix == "~":
            del OmegaConf.select(config, ".".join(path[:-1]))[as_key(path[-1])]
            return
        while _holds_numeric_key(path, config):  # OmegaConf would take the 1 of loss.matrix.1.0 for text
            value = {as_key(path.pop()): value}
        OmegaConf.update(config, ".".join(path), value, merge=isinstance(value, dict))
    except (OmegaConfBaseException, LookupError, TypeError, ValueError) as error:
        if override.prefix == "~":
            raise BestkError(f"There is no {override.key} to remove. See the keys with --cfg job.") from None
        raise BestkError(f"Cannot set {override.key}: {str(error).splitlines()[0]}") from None


def _holds_numeric_key(path: list[str], config: DictConfig) -> bool:
    """A number that is no index of a list."""
    parents = (".".join(path[:depth]) for depth, part in enumerate(path) if as_key(part) != part)
    return any(not OmegaConf.is_list(OmegaConf.select(config, parent)) for parent in parents)


def _means_a_file(keys: dict[str, Any], options: dict[str, str]) -> bool:
    """A path beside built-in data means data=file. So does a target beside the demo: the file was forgotten."""
    data, option = keys.get("data"), options.get("data", "file")
    built_in = built_in_classes("data").get(option)
    if option == "file" or not built_in or not isinstance(data, dict) or data.get("_target_") != built_in:
        return False
    return "path" in data or ("target" in data and option == default_options()["data"] and "_option_" not in data)


def _without_missing(value: Any) -> Any:
    """Turns the ??? of a YAML file into null, so that a ??? from the command line is plain text."""
    if isinstance(value, dict):
        return {key: _without_missing(item) for key, item in value.items()}
    return None if value == MISSING else value


@contextmanager
def _short_errors() -> Iterator[None]:
    try:
        yield
    except BestkError:
        raise
    except RecursionError:
        raise BestkError("A config file lists itself under `defaults`. Give your file another name.") from None
    except (HydraException, OmegaConfBaseException, ValueError) as error:
        text = (str(error) or str(error.__cause__)).replace("_wanted_[0].", "")
        raise BestkError("The config cannot be put together. " + "\n".join(text.strip().splitlines()[:2])) from None
