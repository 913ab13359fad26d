"""A scikit-learn estimator that was passed from Python as an object."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from learners.core.contract import Measure
from learners.core.errors import BestkError, suggest
from learners.scikit.instantiate import instantiate
from learners.scikit.own import ScikitLearn

TARGET = f"{__name__}.GivenEstimator"


class Described(dict[str, Any]):
    """An object's settings as YAML could have given them. They are stored, and the object itself is fitted."""

    def __init__(self, given: Any) -> None:
        super().__init__(_described(given))
        self.given = given


@dataclass(frozen=True, kw_only=True)
class GivenEstimator(ScikitLearn):
    """With no `parameter` there is one model, the estimator as it is. A stored run builds it from its settings."""

    estimator: Any = field(hash=False)
    parameter: str = ""
    values: tuple[int | float, ...] = (1,)
    simpler: Literal["lower", "higher"] = "lower"

    def __post_init__(self) -> None:
        if bool(self.parameter) == (self.values == (1,)):
            raise BestkError(
                'To sweep a parameter of the estimator, give both, as in "learner.parameter=C" and '
                '"learner.values=[0.1,1.0,10.0]".'
            )
        super().__post_init__()

    @property
    def families(self) -> Mapping[str, Measure]:
        return super().families if self.parameter else {"parameter": Measure("models", "lower", True, least=1, most=1)}

    def _unfitted(self, k: float) -> Any:
        from sklearn.base import clone

        estimator = (
            clone(self.estimator.given) if isinstance(self.estimator, Described) else instantiate(self.estimator)
        )
        if not self.parameter:
            return estimator
        if self.parameter not in (known := estimator.get_params()):
            raise BestkError(f"The estimator has no parameter '{self.parameter}'. {suggest(self.parameter, known)}")
        return estimator.set_params(**{self.parameter: int(k) if self.measure.whole else float(k)})


def settings_for(estimator: Any, composed: dict[str, Any], typed: Collection[str]) -> dict[str, Any]:
    """Of what `learner=sklearn` has composed, only the keys that the user `typed` are about this estimator."""
    from sklearn.compose import ColumnTransformer

    picks_columns = any(isinstance(part, ColumnTransformer) for part in estimator.get_params().values())
    defaults = {"_target_": TARGET, "estimator": Described(estimator), "inputs": "frame" if picks_columns else "scaled"}
    return defaults | {key: value for key, value in composed.items() if f"learner.{key}" in typed}


def _described(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Mapping):
        return {_described(key): _described(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_described(item) for item in value]
    if hasattr(value, "__name__"):  # a function or a class
        return {"_target_": _name_of(value), "_partial_": True}
    return {"_target_": _name_of(type(value))} | _changed_arguments(value)


def _changed_arguments(value: Any) -> dict[str, Any]:
    """scikit-learn's objects keep each argument under its own name, even those with no `get_params`."""
    try:
        declared = inspect.signature(type(value)).parameters
    except ValueError:  # written in C
        declared = {}  # type: ignore[assignment]
    own = {name: getattr(value, name) for name in declared if hasattr(value, name)}
    arguments = value.get_params(deep=False) if hasattr(value, "get_params") else own
    return {
        name: _described(argument)
        for name, argument in arguments.items()
        if name not in declared or not _is_default(argument, declared[name].default)
    }


def _is_default(argument: Any, default: Any) -> bool:
    """`clone` makes copies, NaN does not equal itself, and 1 is not 1.0."""
    return type(argument) is type(default) and repr(argument) == repr(default)


def _name_of(named: Any) -> str:
    """By its public module, where scikit-learn defines it in a private one."""
    module = getattr(named, "__module__", None) or "numpy"  # NumPy's older array functions have none
    public = module.partition("._")[0] if module.startswith("sklearn.") else module
    return f"{public}.{getattr(named, '__qualname__', named.__name__)}"
