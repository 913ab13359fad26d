"""From a mapping to the dataclass that it names, with the learners inside it. The dataclass's fields are the schema."""

import dataclasses
import inspect
import itertools
import math
import typing
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

from learners.core.contract import Family, Learner
from learners.core.errors import BestkError, suggest
from runner.common.secrets import redact_arguments
from runner.config.catalogue import built_in_classes, options_in
from runner.config.options import BUILT_IN_OPTIONS, OPTION, TARGET, OptionFiles, find_class, merged, option_meant
from runner.config.validation import accepts, fields_of, validated
from runner.study.search.candidates import Candidate, Search

T = TypeVar("T")
MOST_IN_GRID = 1000
CANDIDATES = tuple[Candidate, ...]


@dataclasses.dataclass(frozen=True)
class Builder:
    options: OptionFiles = BUILT_IN_OPTIONS
    resolve: Callable[[dict[str, Any]], dict[str, Any]] = dict  # for the files that are named in a value

    def build(self, base: type, settings: Any, where: str, option: str | None = None) -> tuple[Any, dict[str, Any]]:
        """The object, and its settings in full as they are stored. `where` is the dotted key, for messages."""
        group = where.partition(".")[0]
        if isinstance(settings, str):
            option, settings = settings, self.resolve(self.options.read(group, settings, where))
        if not isinstance(settings, dict):
            raise BestkError(f"Pick an option for {where}. {suggest('', options_in(self.options.folders, group))}")
        settings = dict(settings)
        if OPTION in settings:
            option = str(settings.pop(OPTION))
            settings = BUILT_IN_OPTIONS.read(group, option, where) | settings
        elif TARGET not in settings:
            settings = BUILT_IN_OPTIONS.read(group, option_meant(group, option, settings, where), where) | settings
        target = settings.pop(TARGET, None)
        cls = _class_of_kind(target, base, where)
        if cls is Search and any((settings.pop("family", None) or {}).values()):
            raise BestkError(
                "Each candidate has a family of its own: 'learner.candidates=[{_option_:tree,family:depth},knn]'."
            )
        built, stored = self.fill(cls, settings, where, f" for {group}={option}" if option else "")
        return built, _stored_name(group, target, option) | stored

    def fill(self, cls: type[T], settings: dict[str, Any], where: str, owner: str = "") -> tuple[T, dict[str, Any]]:
        fields = fields_of(cls)

        def no_such_key(key: str) -> str:
            owners = self.options.with_key(key, where)
            cure = suggest(key, fields) if fields else "This option has no keys."
            cure = f"It belongs to {where}={' or '.join(owners[:4])}." if owners else cure
            if cls is Search and owners:
                cure = f"Give it to a candidate: 'learner.candidates=[{{_option_:{owners[-1]},{key}:...}},knn]'."
            return f"There is no key {where}.{key}{owner}. {cure}"

        parts = frozenset(
            name for name, hint in fields.items() if hint in (Family, CANDIDATES) or _holds_learners(hint)
        )
        values = validated(cls, settings, parts, where, no_such_key)
        stored = plain(_defaults(cls) | values)
        for name in sorted(parts & values.keys()):
            if values[name] is not None or type(None) not in typing.get_args(fields[name]):
                values[name], stored[name] = self._part(fields[name], values[name], f"{where}.{name}")
        built = cls(**values)
        if isinstance(built, Learner):
            _check_family(built, owner)
        return built, {name: stored[name] for name in fields if name in stored}

    def _part(self, hint: Any, value: Any, where: str) -> tuple[Any, Any]:
        """A setting that may name options of its own."""
        if hint is Family:
            named = self.resolve(self.options.read("family", value, where)) if isinstance(value, str) else value
            if not isinstance(named, dict):
                raise BestkError(f"{where} must be the name of an option, or a mapping of keys.")
            return self.fill(Family, named, "family")
        if not _takes_list(hint):
            return self.build(Learner, value, where)
        entries = {
            f"{where}.{index}": entry for index, entry in enumerate(value if isinstance(value, list) else [value])
        }
        if hint == CANDIDATES:
            pairs = [pair for key, entry in entries.items() for pair in self._candidates(entry, key)]
        else:
            pairs = [self.build(Learner, entry, key) for key, entry in entries.items()]
        return tuple(built for built, _ in pairs), [stored for _, stored in pairs]

    def _candidates(self, entry: Any, where: str) -> Iterator[tuple[Candidate, dict[str, Any]]]:
        """One for each point of the entry's grid."""
        given = dict(entry) if isinstance(entry, dict) else {OPTION: entry}
        name = given.pop(OPTION, None)
        base = {} if name is None else self.resolve(self.options.read("learner", str(name), where))
        target = given.get(TARGET, base.get(TARGET))
        if target is None:
            target = built_in_classes("learner")[option_meant("learner", name, base | given, where)]
        cls = _class_of_kind(target, Learner, where)
        axes = {key: value for key, value in given.items() if _is_grid(cls, key, value)}
        if not 0 < math.prod(map(len, axes.values())) <= MOST_IN_GRID:
            raise BestkError(f"The grid of {where} must have from 1 to {MOST_IN_GRID:,} points.")
        for point in itertools.product(*axes.values()):
            settings = given | dict(zip(axes, point, strict=True))
            learner, stored = self.build(Learner, merged(base, settings), where, name)
            settings.pop(TARGET, None)
            yield Candidate(learner, str(name or cls.__name__), redact_arguments(settings)), stored


def plain(value: Any) -> Any:
    """As YAML can hold it."""
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value) if field.init}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def _check_family(learner: Learner, owner: str) -> None:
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


def _class_of_kind(target: Any, base: type, where: str) -> type[Any]:
    cls = find_class(target, where)
    if cls is Search and base is Learner:
        if where == "learner":
            return cls
        raise BestkError(f"{where} is a search, which cannot stand inside another learner. List its candidates here.")
    if not (issubclass(cls, base) and dataclasses.is_dataclass(cls)) or inspect.isabstract(cls):
        cure = " A scikit-learn estimator goes under `estimator:`; see `bestk init`." if base is Learner else ""
        raise BestkError(f"{where} names {target}, which is not a complete {base.__name__} dataclass.{cure}")
    return cls


def _is_grid(cls: type, key: str, value: Any) -> bool:
    """A list is a grid unless the setting takes it as it is. So the stored settings of a candidate are never one."""
    if not isinstance(value, list):
        return False
    hint = fields_of(cls).get(key)
    if _holds_learners(hint) and _takes_list(hint):
        return any(isinstance(item, list) for item in value)
    return hint in (None, Family) or _holds_learners(hint) or not accepts(hint, value)


def _holds_learners(hint: Any) -> bool:
    if typing.get_origin(hint) in (tuple, typing.Union, UnionType, typing.Annotated):
        return any(map(_holds_learners, typing.get_args(hint)))
    return inspect.isclass(hint) and typing.get_origin(hint) is None and issubclass(hint, Learner)


def _takes_list(hint: Any) -> bool:
    return any(typing.get_origin(each) is tuple for each in (hint, *typing.get_args(hint)))


def _defaults(cls: Any) -> dict[str, Any]:
    return {field.name: field.default for field in dataclasses.fields(cls) if field.default is not dataclasses.MISSING}


def _stored_name(group: str, target: str, option: str | None) -> dict[str, Any]:
    names = [name for name, built_in in built_in_classes(group).items() if built_in == target]
    name = option if option in names else names[0] if len(names) == 1 else None
    return {OPTION: name} if name else {TARGET: target}
