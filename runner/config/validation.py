"""Checking settings against the fields of a dataclass. Pydantic checks; this words its findings."""

import dataclasses
import re
import typing
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, TypeAdapter, ValidationError, ValidatorFunctionWrapHandler, WrapValidator, with_config
from typing_extensions import TypedDict

from learners.core.errors import BestkError, suggest

LAX = ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True, extra="forbid")
_hints: Callable[..., dict[str, Any]] = cache(typing.get_type_hints)


class MissingValueError(BestkError):
    """Nothing is wrong with the config, but it is not complete."""


def fields_of(cls: type) -> dict[str, Any]:
    """The type of each key that the class takes."""
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    hints = _hints(cls, include_extras=True) if fields else {}
    return {field.name: hints[field.name] for field in fields if field.init}


def validated(
    cls: type, settings: dict[str, Any], built: frozenset[str], where: str, no_such_key: Callable[[str], str]
) -> dict[str, Any]:
    """The settings as their types. Those named in `built` pass as they are. `where` is the dotted key of them all."""
    try:
        valid: dict[str, Any] = _adapter(cls, built).validate_python(settings)
    except ValidationError as error:
        problems = error.errors()
        for problem in problems:
            if problem["type"] in ("extra_forbidden", "invalid_key") and len(problem["loc"]) == 1:
                raise BestkError(no_such_key(str(problem["loc"][0]))) from None
        name = str(problems[0]["loc"][0])
        key = f"{where}.{name}".removeprefix(".")
        if settings.get(name) is None:
            raise MissingValueError(f"{key} needs a value: add {key}=...") from None
        raise BestkError(
            _complaint(key, settings[name], [each for each in problems if each["loc"][0] == name])
        ) from None
    return valid


def accepts(hint: Any, value: Any) -> bool:
    try:
        TypeAdapter(list[hint], config=LAX).validate_python([value])  # a bare dataclass may be given no config
    except ValidationError:
        return False
    return True


@cache
def _adapter(cls: Any, built: frozenset[str]) -> TypeAdapter[Any]:
    hints, keys = fields_of(cls), dict[str, Any]()
    for field in dataclasses.fields(cls):
        if field.init:
            hint = Any if field.name in built else Annotated[hints[field.name], WrapValidator(_as_meant)]
            is_required = field.default is field.default_factory is dataclasses.MISSING
            keys[field.name] = hint if is_required else NotRequired[hint]
    return TypeAdapter(with_config(LAX)(TypedDict("Settings", keys)))  # type: ignore[operator]


def _as_meant(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """One value will do for a list of them, and `true` will not do for 1."""
    try:
        valid = validate(value)
    except ValidationError as error:
        if isinstance(value, list | dict | None) or error.errors()[0]["type"] != "tuple_type":
            raise
        return validate([value])
    if isinstance(value, bool) and not isinstance(valid, bool):
        raise ValueError("a number")
    return valid


def _complaint(key: str, value: Any, problems: list[Any]) -> str:
    """A union has a problem for each of its members."""
    for problem in problems:
        if isinstance(cause := problem.get("ctx", {}).get("error"), BestkError):
            return str(cause)
    if all(problem["type"] == "literal_error" for problem in problems):
        choices = [choice for problem in problems for choice in re.split(", | or ", problem["ctx"]["expected"])]
        return f"{key} cannot be '{value}'. " + suggest(str(value), [choice.strip("'") for choice in choices])
    deepest = max(problems, key=lambda problem: len(problem["loc"]))
    if isinstance(value, dict):
        key = ".".join([key, *(str(part) for part in deepest["loc"][1:] if "[" not in str(part))])
    needs = dict.fromkeys(
        re.sub(r"^(Input should be (a valid )?|Value error, )|, (unable|got) .*", "", problem["msg"])
        for problem in problems
        if problem["input"] is deepest["input"]
    )
    given = str(deepest["input"]).lower() if isinstance(deepest["input"], bool) else repr(deepest["input"])
    expected = " or ".join(needs).replace("tuple", "list")
    return f"{key} cannot {'hold' if isinstance(value, list) else 'be'} {given}. Expected: {expected}."
