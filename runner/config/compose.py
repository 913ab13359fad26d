"""From overrides to plain settings. Hydra picks and merges the files; single keys are set afterwards."""

import copy
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.utils import setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import MISSING, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from learners.core.errors import BestkError, suggest
from runner.config.build import BASES, ROOT_KEYS
from runner.config.catalogue import BUILT_IN, ROOT, built_in_classes, default_options, find_file, options_in
from runner.config.overrides import Override
from runner.config.repository import Loader, hydra_behaviour
from runner.config.schema import Builder
from runner.config.values import quoted, read_key

PLUGIN_EXTRAS = {"joblib": "hydra-joblib-launcher", "submitit": "hydra-submitit-launcher"}
INTERPOLATED_KEY = re.compile(r"(?<!\\)\$\{(\w+)[.}]")
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Composed:
    settings: dict[str, Any]  # resolved, without Hydra's own
    options: dict[str, str]  # the option picked in each group
    hydra: DictConfig  # shared between jobs: copy it before changing it


class Composer:
    """Remembers each combination of options that it has merged, so make a new one to see edited files."""

    def __init__(self, folders: Sequence[Path] = (), root: str = ROOT) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise BestkError(f"There is no config folder {folder}. `bestk init {folder}` writes one.")
        self.folders = [*(folder.resolve() for folder in folders), BUILT_IN]
        self.root = root
        if not any(find_file(folder, root) for folder in self.folders):
            raise BestkError(f"There is no root config '{root}'. {suggest(root, options_in(self.folders, ''))}")
        self._loader = Loader(self.folders[:-1], root)
        self._merged: dict[tuple[str, ...], Composed] = {}

    def compose(self, overrides: Sequence[Override]) -> Composed:
        for override in overrides:
            override.check_single()
        keys = [override for override in overrides if not self.picks_files(override)]
        picks = [override for override in overrides if self.picks_files(override)]
        merged = self.merge(picks)
        settings = copy.deepcopy(merged.settings)
        for group in {pick.key for pick in picks} & merged.options.keys() & BASES.keys():
            picked = Builder(tuple(self.folders)).as_picked(settings.get(group), group, merged.options[group])
            settings[group] = _without_missing(picked)
        for override in keys:
            _apply(override, settings)
        if all(pick.key != "data" for pick in picks) and _means_a_file(settings, merged.options):
            return self.compose([Override("data", "file"), *overrides])
        with _short_errors():
            return Composed(resolve(settings, merged.hydra), merged.options, merged.hydra)

    def merge(self, picks: Sequence[Override]) -> Composed:
        """The picked files as one, with interpolations still in it."""
        lines = tuple(map(self._for_hydra, picks))
        if lines not in self._merged:
            with _ONE_AT_A_TIME, hydra_behaviour(), _short_errors(self):
                config = self._loader.load_configuration(self.root, list(lines), RunMode.RUN)
            settings = {str(key): _without_missing(config._get_node(key)) for key in config if key != "hydra"}
            choices = config.hydra.runtime.choices.items()
            options = {group: str(option) for group, option in choices if option and group in default_options()}
            self._merged[lines] = Composed(settings, options, config.hydra)
        return self._merged[lines]

    def hydra_settings(self, overrides: Sequence[Override]) -> DictConfig:
        """Hydra's own part of the config, which no swept value may change."""
        for override in overrides:
            if override.is_for_hydra and override.is_sweep:
                raise BestkError(f"{override} cannot be swept. Give Hydra's own settings one value each.")
        return self.merge([each for each in overrides if self.picks_files(each) and not each.is_sweep]).hydra

    def asks_for_sweep(self, overrides: Sequence[Override]) -> bool:
        """As an experiment does with `hydra.mode: MULTIRUN`."""
        return bool(self.hydra_settings(overrides).mode == RunMode.MULTIRUN)

    def picks_files(self, override: Override) -> bool:
        """Whether Hydra must see this override: it names a group, or one of Hydra's own settings."""
        group = override.key.partition("@")[0]
        if override.is_for_hydra or group in default_options():
            return override.is_for_hydra or not (override.text or "").startswith("{")
        return "." not in group and bool(options_in(self.folders, group))

    def options_of(self, group: str) -> list[str]:
        return self._loader.repository.get_group_options(group)

    def _for_hydra(self, pick: Override) -> str:
        if pick.key not in default_options() or pick.prefix == "~":
            return str(pick)
        if pick.text == "null":
            return f"~{pick.key}"
        # Each of these groups is in the root config already, so the + that Hydra's users often add is dropped.
        option = pick.value
        return f"{pick.key}={quoted(option if isinstance(option, str) else pick.text or '')}"

    def unknown_option(self, path: str) -> str:
        group, _, option = path.rpartition("/")
        message = f"There is no option '{option}' for {group or 'the root config'}."
        nearby = [folder.name for folder in Path().glob("*/") if group and find_file(folder, path)]
        if nearby:
            return f"{message} The folder {nearby[0]} has it: add --config-dir {nearby[0]}"
        if group == "hydra/launcher" and (package := PLUGIN_EXTRAS.get(option.partition("_")[0])):
            message += f" It needs the package {package}."
        if path.startswith("data/") and Path(path.removeprefix("data/")).is_file():
            return f"{message} To read that file, write data.path={path.removeprefix('data/')}"
        known = group if self.options_of(group) else group.partition("/")[0]
        return f"{message} {suggest(option, self.options_of(known))}"


def resolve(settings: dict[str, Any], hydra: DictConfig | None = None) -> dict[str, Any]:
    """A key that others interpolate is the user's own variable and no misspelling, so it is dropped once used."""
    if "${" not in repr(settings):
        return settings
    variables = set(INTERPOLATED_KEY.findall(repr(settings))) - {*default_options(), *ROOT_KEYS}
    if not OmegaConf.has_resolver("now"):
        setup_globals()
    config = OmegaConf.create({"hydra": hydra, **_hydra_as_key(settings)})
    values = {key: config[key] for key in settings if key not in variables}
    return {
        key: OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value
        for key, value in values.items()
    }


def _hydra_as_key(value: Any) -> Any:
    """${hydra:runtime.cwd} as ${hydra.runtime.cwd}, since Hydra's resolver reads a singleton that is not ours."""
    if isinstance(value, dict):
        return {key: _hydra_as_key(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_hydra_as_key(item) for item in value]
    return re.sub(r"(?<!\\)\$\{hydra:", "${hydra.", value) if isinstance(value, str) else value


def _means_a_file(settings: dict[str, Any], options: dict[str, str]) -> bool:
    """A path beside built-in data means data=file. So does a target beside the demo: the file was forgotten."""
    data, option = settings.get("data"), options.get("data", "file")
    built_in = built_in_classes("data").get(option)
    if option == "file" or not built_in or not isinstance(data, dict) or data.get("_target_") != built_in:
        return False
    return "path" in data or ("target" in data and option == default_options()["data"] and "_option_" not in data)


def _without_missing(node: Any) -> Any:
    """Turns the ??? of a YAML file into null, so that a ??? from the command line is plain text."""
    value = OmegaConf.to_container(node) if OmegaConf.is_config(node) else getattr(node, "_val", node)
    if isinstance(value, dict):
        return {key: _without_missing(item) for key, item in value.items()}
    return None if value == MISSING else value


def _apply(override: Override, settings: dict[str, Any]) -> None:
    """Any key may be set, with or without a +. The schemas then refuse those that mean nothing."""
    *parents, last = map(read_key, override.key.split("."))
    node: Any = settings
    try:
        for key in parents:
            if isinstance(node, dict) and node.get(key) is None:
                node[key] = {}
            node = node[key]
        if override.prefix == "~":
            del node[last]
        else:
            node[last] = _merged(node.get(last) if isinstance(node, dict) else node[last], override.value)
    except KeyError:
        raise BestkError(f"There is no {override.key} to remove. {suggest(str(last), map(str, node))}") from None
    except (IndexError, TypeError):
        raise BestkError(f"Cannot set {override.key}: {override.key.rpartition('.')[0]} has no such part.") from None


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


@contextmanager
def _short_errors(composer: Composer | None = None) -> Iterator[None]:
    try:
        yield
    except BestkError:
        raise
    except RecursionError:
        raise BestkError("A config file lists itself under `defaults`. Give your file another name.") from None
    except (HydraException, OmegaConfBaseException, ValueError) as error:
        if composer and isinstance(error, MissingConfigException) and error.missing_cfg_file:
            raise BestkError(composer.unknown_option(error.missing_cfg_file)) from None
        text = str(error) or str(error.__cause__)
        raise BestkError("The config cannot be put together. " + "\n".join(text.strip().splitlines()[:3])) from None
