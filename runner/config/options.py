"""The settings that an option stands for, and which of a group's keys belong to the option in use."""

import dataclasses
import inspect
from collections.abc import Collection
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError, suggest
from learners.store.own_code import locate
from runner.config.catalogue import BUILT_IN, built_in_classes, default_options, find_file, options_in, read_option
from runner.config.validation import fields_of
from runner.config.yaml_files import read_yaml

TARGET = "_target_"
# Names a built-in option in place of its class, so that a stored config outlives a change of module.
OPTION = "_option_"


@dataclasses.dataclass(frozen=True)
class OptionFiles:
    folders: tuple[Path, ...] = (BUILT_IN,)

    def read(self, group: str, name: str, where: str) -> dict[str, Any]:
        """For an option that is named in a value, such as a committee's member, which Hydra does not see."""
        path = next(filter(None, (find_file(folder, f"{group}/{name}") for folder in self.folders)), None)
        if path is None:
            choices = options_in(self.folders, group)
            raise BestkError(f"There is no option '{name}' for {where}. {suggest(name, choices)}")
        settings = read_option(path, f"{group}/{name}")
        parents = [parent for parent in settings.pop("defaults", []) if isinstance(parent, str) and parent != "_self_"]
        for parent in reversed(parents):
            settings = merged(self.read(group, parent, where), settings)
        return settings

    def with_key(self, key: str, group: str) -> list[str]:
        return [name for name, path in options_in(self.folders, group).items() if group and key in read_yaml(path)]

    def as_picked(self, settings: Any, group: str, option: str) -> Any:
        """The command line picked `option`, so what the files say of another option no longer counts."""
        if not isinstance(settings, dict) or not built_in_classes(group).get(option):
            return settings
        picked = self.read(group, option, group)
        if TARGET not in picked:
            return settings
        if settings.get(OPTION, option) != option or settings.get(TARGET) != picked[TARGET]:
            return picked
        unknown = settings.keys() - picked.keys() - fields_of(find_class(picked[TARGET], group)).keys()
        foreign = {key for key in unknown if self.with_key(key, group)}  # the rest are misspelt, and are refused later
        if foreign and group == "data":  # even the keys that both have name the columns of another table
            return picked
        return {key: value for key, value in settings.items() if key not in foreign}

    def without_leftovers(self, settings: Any, group: str, option: str) -> tuple[Any, str]:
        """Where a config names another class in place, Hydra still merges in the picked option's keys.

        Returns the settings without those that the class lacks, and the name that the option now deserves.
        """
        if not isinstance(settings, dict) or option not in built_in_classes(group):
            return settings, option
        if OPTION not in settings and settings.get(TARGET) == built_in_classes(group)[option]:
            return settings, option
        picked = self.read(group, option, group)  # which may be a user's file of that name
        if OPTION not in settings and settings.get(TARGET) == picked.get(TARGET):
            return settings, option
        named = BUILT_IN_OPTIONS.read(group, settings[OPTION], group) if OPTION in settings else settings
        cls = find_class(named.get(TARGET), group)
        kept = {key: value for key, value in settings.items() if key in fields_of(cls) or key not in picked}
        return kept | {TARGET: named[TARGET]}, settings.get(OPTION, cls.__name__)


BUILT_IN_OPTIONS = OptionFiles()


def merged(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A mapping among the changes sets only its own keys, unless it names another class or family."""
    result = settings | changes
    for key, new in changes.items():
        old, naming_keys = settings.get(key), ["name"] if key == "family" else [TARGET, OPTION]
        if key == "family" and isinstance(old, str):
            old = {"name": old}
        if isinstance(old, dict) and isinstance(new, dict):
            is_another = any(name in new and new[name] != old.get(name) for name in naming_keys)
            result[key] = new if is_another else merged(old, new)
    return result


def folds_give_way_to_time(settings: dict[str, Any]) -> bool:
    """With data.time, a `kfold` that a file has picked for every table means `auto`. Says whether it was changed."""
    data, estimator, classes = settings.get("data"), settings.get("estimator"), built_in_classes("estimator")
    if not (isinstance(data, dict) and data.get("time") and isinstance(estimator, dict)):
        return False
    if classes.get(str(estimator.get(OPTION)), estimator.get(TARGET)) != classes["kfold"]:
        return False
    settings["estimator"] = estimator | {OPTION: "auto", TARGET: classes["auto"]}
    return True


def find_class(target: Any, where: str) -> type[Any]:
    if not isinstance(target, str) or "." not in target:
        raise BestkError(f"{where}.{TARGET} must be of the form module.Class, not {target!r}.")
    cls = locate(target)
    if not inspect.isclass(cls):
        raise BestkError(f"{where} names {target}, which is not a class. A function goes under `learner.estimator`.")
    return cls


def option_meant(group: str, name: str | None, keys: Collection[str], where: str) -> str:
    """The built-in option that settings which name no class are adjusting."""
    if group == "data" and "path" in keys:
        return "file"
    if name in built_in_classes(group):
        return str(name)
    shared = {option: len(read_yaml(path).keys() & keys) for option, path in options_in([BUILT_IN], group).items()}
    nearest = [option for option, count in shared.items() if 0 < count == max(shared.values())]
    # Many learners share keys, and a file called my_forest must not quietly be a tree.
    usual = {"data": "file", "learner": None}.get(group, default_options().get(group))
    if usual and usual in nearest:
        return usual
    if len(nearest) != 1:
        raise BestkError(
            f"{where}{f'={name}' if name else ''} does not say what it is. Begin its YAML file with "
            f"`{TARGET}: module.Class`, or with `defaults: [NAME]` to start from a built-in option. "
            f"{suggest(name or '', nearest or built_in_classes(group))}"
        )
    return nearest[0]
