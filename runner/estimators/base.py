"""What the classifier and the regressor share."""

import os
import re
import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, check_random_state

from learners.core.errors import BestkError
from learners.core.target import Task
from runner.api import run
from runner.data.fields import DataSummary
from runner.data.phrases import listing
from runner.estimators.tables import features, free_name
from runner.results.model import Model
from runner.study.resampling.automatic import OWN_FOLDS


class StudyEstimator(BaseEstimator):  # type: ignore[misc]
    """`fit` is `bestk.run`, whose result is kept as `result_`.

    `learner` is an option's name or a scikit-learn estimator, and `overrides` are the words of the command line.
    `random_state` is the run's seed; with None it is the config's, so that two fits give one model.
    """

    _task: ClassVar[Task]

    def __init__(
        self,
        learner: Any = None,
        overrides: Sequence[str] = (),
        *,
        random_state: Any = None,
        n_jobs: int | None = None,
        record: bool = False,
        config_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        self.learner = learner
        self.overrides = overrides
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.record = record
        self.config_dir = config_dir

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.allow_nan = inputs.string = inputs.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def _study(self, X: Any, targets: dict[Any, NDArray[Any]], sample_weight: Any, groups: Any) -> None:
        """`targets` has each column of y under the name that it came with, if any."""
        self.__dict__.pop("result_", None)
        table = features(self, X, is_fitting=True)
        check_consistent_length(table, *targets.values(), sample_weight, groups)
        if len(table) < 2:
            raise BestkError(f"A study needs rows to hold out, and X has {len(table)} sample(s).")
        words, target = [f"data.task={self._task}", *self._settings()], list[str]()
        if not hasattr(self, "feature_names_in_"):
            # Columns with no names have been prepared already, so none is taken for an identifier or a leak.
            words.append(f"data.keep=[{','.join(table.columns)}]")
        added: dict[str, NDArray[Any]] = {}
        for place, (wanted, values) in enumerate(targets.items()):
            target.append(free_name(wanted, "y" if len(targets) == 1 else f"y{place}", [*table, *added]))
            added[target[-1]] = values
        roles = _roles(sample_weight, groups)
        for key, values in roles.items():
            added[name := free_name(None, key, [*table, *added])] = values
            words.append(f"data.{key}={name}")
        overrides = [self.overrides] if isinstance(self.overrides, str) else list(self.overrides)
        picks_splits = self.config_dir or any(re.match(r"\+*(estimator|experiment)", str(word)) for word in overrides)
        if 1 < (n_units := _n_units(len(table), roles)) < OWN_FOLDS and not picks_splits:
            words.append(f"estimator.folds={n_units}")  # scikit-learn's tools expect a fit on any few rows
        self.result_ = run(
            *words,
            *overrides,
            data=pd.concat([table, pd.DataFrame(added)], axis="columns"),
            target=target,
            learner=self.learner,
            record=self.record,
            config_dir=self.config_dir,
        )
        _warn_of_left_out(self.result_.record["data"])

    def _settings(self) -> list[str]:
        seed = self.random_state
        if not (seed is None or isinstance(seed, Integral)):
            seed = check_random_state(seed).randint(2**31)
        return [f"{key}={value}" for key, value in {"seed": seed, "n_jobs": self.n_jobs}.items() if value is not None]

    def _model_and_rows(self, X: Any) -> tuple[Model, pd.DataFrame]:
        check_is_fitted(self)
        return self.result_.model, features(self, X, is_fitting=False)


def _warn_of_left_out(data: DataSummary) -> None:
    """No report is shown, so nothing else would tell."""
    roles = (data["weight"], data["group"], data["time"])
    unasked = {name: why for name, why in data["ignored"].items() if name not in roles and "data.ignore" not in why}
    if unasked:
        named = listing(f"{name!r} ({why})" for name, why in unasked.items())
        warnings.warn(f'Left out of the model: {named}. The override "data.keep=[NAME]" keeps one.', stacklevel=4)


def _roles(sample_weight: Any, groups: Any) -> dict[str, NDArray[Any]]:
    """Those that were given, by their keys under `data`."""
    roles = {} if groups is None else {"group": _one_for_each_row(groups, "groups", None)}
    if sample_weight is not None:
        roles["weight"] = _one_for_each_row(sample_weight, "sample_weight", np.float64)
        if not roles["weight"].any():
            raise BestkError("sample_weight is zero in every row. At least one weight must be above zero.")
    return roles


def _n_units(n_rows: int, roles: dict[str, NDArray[Any]]) -> int:
    counted = roles.get("weight", np.ones(n_rows)) != 0
    return len(pd.unique(roles.get("group", np.arange(n_rows))[counted]))


def _one_for_each_row(given: Any, name: str, dtype: type | None) -> NDArray[Any]:
    values: NDArray[Any] = check_array(given, ensure_2d=False, dtype=dtype, ensure_all_finite=False, input_name=name)
    if values.ndim != 1:
        raise BestkError(f"{name} must have one value for each row, not the shape {values.shape}.")
    return values
