"""Builds an estimator from nested mappings, each of which names its class or function as `_target_`."""

import inspect
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from learners.core.errors import BestkError, suggest
from learners.store.own_code import locate


def instantiate(setting: Any) -> Any:
    """`_args_` gives positional arguments, and `_partial_: true` gives the function without calling it."""
    if isinstance(setting, Mapping):
        keywords = {name: instantiate(value) for name, value in setting.items()}
        if "_target_" not in keywords:
            return keywords
        name, arguments = keywords.pop("_target_"), keywords.pop("_args_", ())
        target = locate(name)
        if keywords.pop("_partial_", False):
            return partial(target, *arguments, **keywords) if arguments or keywords else target
        try:
            return _build(target, arguments, keywords)
        except Exception as error:
            raise BestkError(f"Cannot build {name}: {type(error).__name__}: {error}") from error
    if isinstance(setting, Sequence) and not isinstance(setting, str):
        # scikit-learn wants a list of steps, and each step as a tuple.
        items = [instantiate(item) for item in setting]
        return [tuple(item) if isinstance(item, list) and _is_step(item) else item for item in items]
    return setting


def with_parameter(setting: Mapping[str, Any], parameter: str, value: float) -> Any:
    """The estimator with one value set: as an argument of its class or function, or else through `set_params`."""
    target = locate(setting["_target_"])
    if callable(target) and parameter in inspect.signature(target).parameters:
        return instantiate({**setting, parameter: value})
    estimator = instantiate(setting)
    known = estimator.get_params() if hasattr(estimator, "get_params") else {}
    if parameter not in known:
        ending = [name for name in known if name.endswith(f"__{parameter}")]
        hint = f"Did you mean '{ending[0]}'?" if ending else suggest(parameter, known)
        raise BestkError(f"{setting['_target_']} has no parameter '{parameter}'. {hint}")
    return estimator.set_params(**{parameter: value})


def _build(target: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    from sklearn.base import clone

    if not callable(target):  # an estimator that the user's file has built already
        return clone(target).set_params(*arguments, **keywords)
    # YAML has only lists, and scikit-learn insists on a tuple where its default is one, as for feature_range.
    for name, value in keywords.items():
        if isinstance(value, list) and (declared := inspect.signature(target).parameters.get(name)):
            keywords[name] = tuple(value) if isinstance(declared.default, tuple) else value
    return target(*arguments, **keywords)


def _is_step(items: list[Any]) -> bool:
    return any(hasattr(item, "fit") or item in ("passthrough", "drop") for item in items[:2])
