"""The user's own scikit-learn estimator or pipeline, with one of its parameters as k."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from learners.core.contract import Grid, Measure, ModelPath
from learners.core.errors import BestkError, suggest
from learners.core.loss import Loss, is_balanced
from learners.core.sample import Sample
from learners.fitting.encoding import encoded_width
from learners.scikit.adapter import LibrarySample, Refitted
from learners.scikit.calibration import untilting
from learners.scikit.instantiate import with_parameter
from learners.scikit.model import LibraryModel
from learners.scikit.randomness import GlobalDraws, draws_in_c, fill_seeds

TASK_OF = {"classifier": "classification", "regressor": "regression"}
UNSUPERVISED = ("clusterer", "density_estimator", "outlier_detector")
# The parts of scikit-learn whose cost grows with the pairs of rows, and how much beside a kernel machine's.
PAIRWISE = {"svm": 1.0, "gaussian_process": 1.0, "kernel_ridge": 1.0, "neighbors": 0.05}


@dataclass(frozen=True, kw_only=True)
class ScikitLearn(Refitted):
    estimator: dict[str, Any] = field(hash=False)
    parameter: str
    values: tuple[int | float, ...]
    simpler: Literal["lower", "higher"]
    inputs: Literal["scaled", "unscaled", "frame"] = "scaled"

    def __post_init__(self) -> None:
        from learners.store.library import dump_estimators

        if "_target_" not in self.estimator:
            raise BestkError("learner.estimator needs a _target_, such as sklearn.linear_model.LogisticRegression.")
        if not self.values:
            raise BestkError(f"learner.values is empty. List the values of {self.parameter} to try.")
        estimator = self._unfitted(self.values[0])
        kind = estimator.__sklearn_tags__().estimator_type if hasattr(estimator, "__sklearn_tags__") else None
        if kind in UNSUPERVISED:
            raise BestkError(
                f"{self.estimator['_target_']} is a {kind.replace('_', ' ')}, which does not learn the target. "
                "Use a classifier or a regressor, or a pipeline that ends in one."
            )
        # Some, such as StackingClassifier, show their predict only once they are fitted.
        predicts = kind in TASK_OF or hasattr(estimator, "predict")
        if not (predicts and hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
            raise BestkError(
                f"{self.estimator['_target_']} is not an estimator: it needs fit, predict and get_params. "
                "Derive it from ClassifierMixin or RegressorMixin, and BaseEstimator."
            )
        dump_estimators([estimator])  # better refused now than after all the fits
        if kind in TASK_OF:
            object.__setattr__(self, "tasks", (TASK_OF[kind],))

    @property
    def families(self) -> Mapping[str, Measure]:
        # scikit-learn tells 1 from 1.0, so k is whole where the values are written that way.
        whole = all(isinstance(k, int) for k in self.values) and all(k % 1 == 0 for k in self.family.values or ())
        return {"parameter": Measure(self.parameter, self.simpler, whole, least=-math.inf)}

    @property
    def range_key(self) -> str:
        return super().range_key or "learner.values"

    @property
    def default_k(self) -> Sequence[float]:
        return self.values

    def training(self, sample: Sample, loss: Loss) -> LibrarySample:
        return LibrarySample(sample, loss, self.inputs, sorts_classes=True)

    def estimator_at(self, k: float, training: LibrarySample, seed: int) -> Any:
        from sklearn.base import clone

        # A function of the user's may hand out the same object every time.
        estimator = clone(self._unfitted(k))
        fill_seeds(estimator, seed)
        changes: dict[str, Any] = {}
        for name, value in estimator.get_params().items():
            if name.endswith("class_weight") and isinstance(value, Mapping):
                changes[name] = _renumbered(value, training)
            elif name.endswith("decision_function_shape"):
                changes[name] = "ovr"  # the same fit, with a score for each class rather than for each pair
        return estimator.set_params(**changes)

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        training, seed = self.training(sample, loss), int(rng.integers(2**31))
        if self.inputs != "frame":
            return self._fit_each(training, grid, seed)
        # Nothing declares whether an estimator takes levels as text or, like LightGBM, only as pandas categoricals.
        try:
            if (path := self._fit_each(training, grid, seed)).fitted.any():
                return path
        except BestkError:
            with contextlib.suppress(BestkError):
                return self._fit_each(replace(training, form="categorical_frame"), grid, seed)
            raise
        return self._fit_each(replace(training, form="categorical_frame"), grid, seed)

    def _fit_each(self, training: LibrarySample, grid: Grid | None, seed: int) -> ModelPath:
        try:
            with self._global_draws.seeded(seed):
                return super()._fit_each(training, grid, seed)
        except (BestkError, MemoryError):
            raise
        except Exception as error:
            raise BestkError(f"{self.estimator['_target_']} failed to fit: {type(error).__name__}: {error}") from error

    def _fit_one(self, k: float, training: LibrarySample, seed: int) -> LibraryModel:
        """Where the loss weighs the classes, weights of the estimator's own would count a second time."""
        model, loss = super()._fit_one(k, training, seed), training.loss
        if is_balanced(loss) and model.scale is None:
            labels = training.labels(training.sample.table.y[training.rows])
            return replace(model, class_factors=untilting(model.answers(training.x.copy()), labels, training.weights))
        return model

    def seconds(self, sample: Sample) -> float:
        """A guess from the kind of estimator, since its real cost is unknown."""
        size, width, modules = sample.size, encoded_width(sample.table.schema), self._modules
        effort = 30 if {"ensemble", "neural_network"} & modules else 1
        pairs = size**2 * max(PAIRWISE.get(module, 0) for module in modules)
        return self.n_fits * (effort * (5e-3 + 2e-7 * size * width) + pairs * (1.5e-8 + 3e-10 * width))

    def _unfitted(self, k: float) -> Any:
        return with_parameter(self.estimator, self.parameter, int(k) if self.measure.whole else float(k))

    @cached_property
    def _settings(self) -> list[Any]:
        """The estimator and everything that is set in it, at any depth."""
        estimator = self._unfitted(self.values[0])
        return [estimator, *estimator.get_params().values()]

    @cached_property
    def _modules(self) -> set[str]:
        return {part for setting in self._settings for part in type(setting).__module__.split(".")}

    @cached_property
    def _global_draws(self) -> GlobalDraws:
        return GlobalDraws(is_certain=any(map(draws_in_c, self._settings)))


def _renumbered(weights: Mapping[Any, float], training: LibrarySample) -> dict[int, float]:
    """Weights by the user's labels, as weights by the numbers under which the estimator meets those classes."""
    classes = training.sample.table.schema.target.labels
    names = [str(label) for label in classes]
    by_code = {}
    for label, weight in weights.items():
        if label not in classes and str(label) not in names:
            raise BestkError(f"class_weight names '{label}', which is no class. {suggest(str(label), sorted(names))}")
        by_code[classes.index(label) if label in classes else names.index(str(label))] = weight
    return {number: by_code.get(int(code), 1.0) for number, code in enumerate(training.seen)}
