"""From a mapping to the dataclass that it names. The dataclass's fields are the schema."""

import dataclasses
import inspect
import itertools
import math
import typing
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from learners.core.contract import Family, Learner
from learners.core.errors import BestkError, suggest
from learners.store.own_code import locate
from runner.config.catalogue import BUILT_IN, built_in_classes, find_file, options_in, options_meant, read_option
from runner.config.yaml_files import read_yaml
from runner.study.search.candidates import Candidate, Search

T = TypeVar("T")
TARGET = "_target_"
# Names a built-in option in place of its class, so that a stored config outlives a change of module.
OPTION = "_option_"
MOST_IN_GRID = 1000
LAX = ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True, extra="forbid")


class MissingValueError(BestkError):
    """Nothing is wrong with the config, but it is not complete."""


@dataclasses.dataclass(frozen=True)
class Builder:
    folders: tuple[Path, ...] = (BUILT_IN,)

    def build(self, base: type, settings: Any, where: str, option: str | None = None) -> tuple[Any, dict[str, Any]]:
        """The object, and its settings in full as they are stored. `where` is the dotted key, for messages."""
        group = where.partition(".")[0]
        if isinstance(settings, str):
            option, settings = settings, self._option(group, settings, self.folders, where)
        if not isinstance(settings, dict):
            raise BestkError(f"Pick an option for {where}. {suggest('', options_in(self.folders, group))}")
        settings = dict(settings)
        if OPTION in settings:
            option = str(settings.pop(OPTION))
            settings = self._option(group, option, (BUILT_IN,), where) | settings
        elif TARGET not in settings:
            settings = self._option(group, _option_meant(group, option, settings, where), (BUILT_IN,), where) | settings
        target = settings.pop(TARGET, None)
        cls = _find_class(target, base, where)
        if cls is Search and any((settings.pop("family", None) or {}).values()):
            raise BestkError(
                "Each candidate has a family of its own: 'learner.candidates=[{_option_:tree,family:depth},knn]'."
            )
        built, stored = self.fill(cls, settings, where, f" for {group}={option}" if option else "")
        return built, _stored_name(group, target, option) | stored

    def as_picked(self, settings: Any, group: str, option: str) -> Any:
        """The command line picked `option`, so what the files say of another option no longer counts."""
        if not isinstance(settings, dict) or not built_in_classes(group).get(option):
            return settings
        picked = self._option(group, option, self.folders, group)
        if TARGET not in picked:
            return settings
        if settings.get(OPTION, option) != option or settings.get(TARGET) != picked[TARGET]:
            return picked
        unknown = settings.keys() - picked.keys() - _fields(_find_class(picked[TARGET], object, group)).keys()
        foreign = {key for key in unknown if self._owners(key, group)}  # the rest are misspelt, and are refused later
        if foreign and group == "data":  # even the keys that both have name the columns of another table
            return picked
        return {key: value for key, value in settings.items() if key not in foreign}

    def without_leftovers(self, base: type, settings: Any, group: str, option: str) -> tuple[Any, str]:
        """Where a config names another class in place, Hydra still merges in the picked option's keys.

        Returns the settings without those that the class lacks, and the name that the option now deserves.
        """
        if not isinstance(settings, dict) or option not in built_in_classes(group):
            return settings, option
        if OPTION not in settings and settings.get(TARGET) == built_in_classes(group)[option]:
            return settings, option
        picked = self._option(group, option, self.folders, group)
        named = self._option(group, settings[OPTION], (BUILT_IN,), group) if OPTION in settings else settings
        if (target := named.get(TARGET)) == picked.get(TARGET) and OPTION not in settings:
            return settings, option
        cls = _find_class(target, base, group)
        kept = {key: value for key, value in settings.items() if key in _fields(cls) or key not in picked}
        return kept | {TARGET: target}, settings.get(OPTION, cls.__name__)

    def fill(self, cls: type[T], settings: dict[str, Any], where: str, owner: str = "") -> tuple[T, dict[str, Any]]:
        fields = _fields(cls)
        prefix = f"{where}." if where else ""
        for key in settings:
            if key not in fields:
                raise BestkError(f"There is no key {prefix}{key}{owner}. {self._instead(str(key), fields, where)}")
        values, stored = {}, {}
        for name, (hint, field) in fields.items():
            if name in settings:
                values[name], stored[name] = self._value(hint, settings[name], prefix + name)
            elif field.default is not dataclasses.MISSING:
                stored[name] = plain(field.default)
            elif field.default_factory is dataclasses.MISSING:
                raise MissingValueError(f"{prefix}{name} needs a value: add {prefix}{name}=...")
        built = cls(**values)
        if isinstance(built, Learner):
            check_family(built, owner)
        return built, stored

    def _value(self, hint: Any, value: Any, where: str) -> tuple[Any, Any]:
        if hint is Family:
            named = self._option("family", value, self.folders, where) if isinstance(value, str) else value
            return self.fill(Family, _mapping(named, where), "family")
        if hint == tuple[Candidate, ...]:
            entries = enumerate(value if isinstance(value, list) else [value])
            built = [pair for index, entry in entries for pair in self._candidates(entry, f"{where}.{index}")]
            return tuple(candidate for candidate, _ in built), [stored for _, stored in built]
        if _holds_learners(hint) and value is not None:
            if not any(typing.get_origin(each) is tuple for each in (hint, *typing.get_args(hint))):
                return self.build(Learner, value, where)
            items = enumerate(value if isinstance(value, list) else [value])
            members = [self.build(Learner, item, f"{where}.{index}") for index, item in items]
            return tuple(member for member, _ in members), [stored for _, stored in members]
        valid = _validate(hint, value, where)
        return valid, plain(valid)

    def _candidates(self, entry: Any, where: str) -> Iterator[tuple[Candidate, dict[str, Any]]]:
        """One for each point of the entry's grid. A list is a grid unless the setting itself takes one."""
        given = dict(entry) if isinstance(entry, dict) else {OPTION: entry}
        name = given.pop(OPTION, None)
        base = {} if name is None else self._option("learner", str(name), self.folders, where)
        cls = _find_class(given.get(TARGET, base.get(TARGET)), Learner, where)
        takes_list = {key for key, (hint, _) in _fields(cls).items() if typing.get_origin(hint) is tuple}
        axes = {
            key: value
            for key, value in given.items()
            if isinstance(value, list)
            and (key not in takes_list or (value and all(isinstance(v, list) for v in value)))
        }
        if not 0 < math.prod(map(len, axes.values())) <= MOST_IN_GRID:
            raise BestkError(f"The grid of {where} must have from 1 to {MOST_IN_GRID:,} points.")
        for point in itertools.product(*axes.values()):
            settings = given | dict(zip(axes, point, strict=True))
            learner, stored = self.build(Learner, base | settings, where, name)
            settings.pop(TARGET, None)
            yield Candidate(learner, str(name or cls.__name__), settings), stored

    def _option(self, group: str, name: str, folders: tuple[Path, ...], where: str) -> dict[str, Any]:
        path = next(filter(None, (find_file(folder, f"{group}/{name}") for folder in folders)), None)
        if path is None:
            raise BestkError(f"There is no option '{name}' for {where}. {suggest(name, options_in(folders, group))}")
        settings = read_option(path, f"{group}/{name}")
        parents = [parent for parent in settings.pop("defaults", []) if isinstance(parent, str) and parent != "_self_"]
        for parent in reversed(parents):
            settings = self._option(group, parent, folders, where) | settings
        return settings

    def _owners(self, key: str, group: str) -> list[str]:
        return [name for name, path in options_in(self.folders, group).items() if group and key in read_yaml(path)]

    def _instead(self, key: str, fields: Mapping[str, Any], where: str) -> str:
        if owners := self._owners(key, where):
            return f"It belongs to {where}={' or '.join(owners[:4])}."
        return suggest(key, fields) if fields else "This option has no keys."


def check_family(learner: Learner, owner: str) -> None:
    if learner.family_name not in learner.families:
        name = learner.family_name
        raise BestkError(f"There is no family '{name}'{owner}. {suggest(name, learner.families)}")
    values, measure = learner.family.values, learner.measure
    if values == ():
        raise BestkError("family.values is empty. Give at least one k, or leave it out for the default range.")
    for value in values or ():
        if not (measure.least <= value <= measure.most and abs(value) < float("inf")) or (measure.whole and value % 1):
            kind = "whole numbers" if measure.whole else "numbers"
            end = f"to {measure.most:g}" if measure.most < float("inf") else "up"
            raise BestkError(
                f"family.values cannot hold {value:g}: in the family '{learner.family_name}', "
                f"k ({measure.noun}) takes {kind} from {measure.least:g} {end}."
            )


def plain(value: Any) -> Any:
    """As YAML can hold it."""
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value) if field.init}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def _validate(hint: Any, value: Any, where: str) -> Any:
    try:
        valid = _adapter(hint).validate_python(value)
    except ValidationError as error:
        if value is None:
            raise MissingValueError(f"{where} needs a value: add {where}=...") from None
        if not isinstance(value, list | dict) and error.errors()[0]["type"] == "tuple_type":
            return _validate(hint, [value], where)
        raise BestkError(_complaint(hint, value, where, error)) from None
    if isinstance(value, bool) and not isinstance(valid, bool):
        raise BestkError(f"{where} cannot be {str(value).lower()}: it takes a number.")
    return valid


def _complaint(hint: Any, value: Any, where: str, error: ValidationError) -> str:
    problems = error.errors()
    for problem in problems:
        if isinstance(cause := problem.get("ctx", {}).get("error"), BestkError):
            return str(cause)
    if all(problem["type"] == "literal_error" for problem in problems) and (choices := _literals(hint)):
        return f"{where} cannot be '{value}'. {suggest(str(value), choices)}"
    deepest = max(problems, key=lambda problem: len(problem["loc"]))
    if isinstance(value, dict):
        where = ".".join([where, *(str(part) for part in deepest["loc"] if "[" not in str(part))])
    needs = dict.fromkeys(
        problem["msg"].removeprefix("Input should be ").split(", unable")[0].split(", got")[0].replace("tuple", "list")
        for problem in problems
        if problem["input"] is deepest["input"]
    )
    reason = " or ".join(need.removeprefix("a valid ") for need in needs)
    return f"{where} cannot {'hold' if isinstance(value, list) else 'be'} {deepest['input']!r}. Expected: {reason}."


def _literals(hint: Any) -> list[str]:
    if typing.get_origin(hint) is typing.Literal:
        return [str(choice) for choice in typing.get_args(hint)]
    return [choice for part in typing.get_args(hint) for choice in _literals(part)]


def _holds_learners(hint: Any) -> bool:
    if typing.get_origin(hint) in (tuple, typing.Union, UnionType, typing.Annotated):
        return any(map(_holds_learners, typing.get_args(hint)))
    return inspect.isclass(hint) and typing.get_origin(hint) is None and issubclass(hint, Learner)


def _mapping(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BestkError(f"{where} must be the name of an option, or a mapping of keys.")
    return value


def _option_meant(group: str, option: str | None, settings: dict[str, Any], where: str) -> str:
    meant = options_meant(group, option, settings)
    if len(meant) != 1:
        raise BestkError(
            f"{where}{f'={option}' if option else ''} does not say what it is. Begin its YAML file with "
            f"`{TARGET}: module.Class`, or with `defaults: [NAME]` to start from a built-in option. "
            f"{suggest(option or '', meant or built_in_classes(group))}"
        )
    return meant[0]


def _find_class(target: Any, base: type, where: str) -> type[Any]:
    if not isinstance(target, str) or "." not in target:
        raise BestkError(f"{where}.{TARGET} must be of the form module.Class, not {target!r}.")
    cls: type[Any] = locate(target)
    is_of_its_kind = inspect.isclass(cls) and issubclass(cls, base) and dataclasses.is_dataclass(cls)
    if cls is Search and base is Learner:
        if where == "learner":
            return cls
        raise BestkError(f"{where} is a search, which cannot stand inside another learner. List its candidates here.")
    if not is_of_its_kind or inspect.isabstract(cls):
        cure = " A scikit-learn estimator goes under `estimator:`; see `bestk init`." if base is Learner else ""
        raise BestkError(f"{where} names {target}, which is not a complete {base.__name__} dataclass.{cure}")
    return cls


def _stored_name(group: str, target: str, option: str | None) -> dict[str, Any]:
    names = [name for name, built_in in built_in_classes(group).items() if built_in == target]
    name = option if option in names else names[0] if len(names) == 1 else None
    return {OPTION: name} if name else {TARGET: target}


def _fields(cls: Any) -> dict[str, tuple[Any, dataclasses.Field[Any]]]:
    hints = typing.get_type_hints(cls, include_extras=True)
    return {field.name: (hints[field.name], field) for field in dataclasses.fields(cls) if field.init}


@cache
def _adapter(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint, config=None if dataclasses.is_dataclass(hint) else LAX)
