"""Fits any scikit-learn estimator to a sample, once for each k."""

import contextlib
import inspect
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import Grid, Learner, ModelPath, SeparateModels
from learners.core.errors import BestkError
from learners.core.loss import Loss
from learners.core.predictor import Predictor
from learners.core.quiet import quiet_libraries
from learners.core.sample import Sample
from learners.core.schema import MAX_LEVELS
from learners.core.target import Amount
from learners.core.wrapped import innermost
from learners.fitting.encoding import Encoding
from learners.fitting.inner_splits import inner_splits
from learners.fitting.targets import class_counts, floor_of
from learners.majority import Constant
from learners.scikit.calibration import calibration, moments
from learners.scikit.model import FRAMES, Form, Inputs, LibraryModel
from learners.store.parts import LibraryObject

CALIBRATION_FOLDS = 3
# An estimator that takes no weights is given copies of the rows: on average, at most this many of each.
MOST_COPIES = 5


@dataclass(frozen=True, eq=False)
class LibrarySample:
    """A sample as an estimator takes it: a row for each copy, and classes numbered without gaps."""

    sample: Sample
    loss: Loss
    form: Form
    scales_target: bool = False
    sorts_classes: bool = False  # by their labels, as scikit-learn would, rather than by their codes

    @cached_property
    def inputs(self) -> Inputs:
        if self.form not in FRAMES:
            return Inputs(self.form, Encoding.of(self.sample))
        columns = tuple((column.name, column.levels) for column in self.sample.table.schema.columns)
        return Inputs(self.form, Encoding.plain(self.sample, MAX_LEVELS), columns)

    @cached_property
    def rows(self) -> Ints:
        return np.repeat(self.sample.rows, self.sample.counts[self.sample.rows])

    @cached_property
    def weights(self) -> Floats | None:
        """For each of `rows`."""
        return None if self.sample.table.weights is None else self.sample.table.weights[self.rows]

    @cached_property
    def x(self) -> Any:
        return self.inputs.apply(self.sample.table.x[self.rows])

    @cached_property
    def seen(self) -> Ints:
        """The class that each of the estimator's labels stands for."""
        codes, classes = np.unique(self.sample.table.y[self.rows]), self.sample.table.schema.target.labels
        if self.sorts_classes:
            codes = np.array(sorted(codes, key=lambda code: (isinstance(classes[code], str), classes[code])))
        return codes.astype(np.int32)

    def labels(self, codes: Ints) -> Ints:
        """These classes as the estimator knows them."""
        order = np.argsort(self.seen)
        return order[np.searchsorted(self.seen, codes, sorter=order)]

    @property
    def is_trivial(self) -> bool:
        """With one value of the target, or no column that varies, there is only a constant to learn."""
        return not self.inputs.encoding.n_columns or not np.ptp(self.sample.table.y[self.rows])

    def fit(self, estimator: Any) -> LibraryModel:
        y, fitted = self.sample.table.y[self.rows], LibraryObject(estimator)
        if isinstance(self.sample.table.schema.target, Amount):
            centre = float(np.average(y, weights=self.weights)) if self.scales_target else 0.0
            spread = np.sqrt(np.average((y - centre) ** 2, weights=self.weights)) if self.scales_target else 1.0
            self._fit(estimator, (y - centre) / spread)
            return LibraryModel(self.inputs, fitted, None, np.zeros(1), np.array([[spread]]), np.array([centre]))
        self._fit(estimator, self.labels(y))
        model = LibraryModel(self.inputs, fitted, self.seen, floor_of(class_counts(self.sample), self.loss))
        if hasattr(estimator, "decision_function") and not hasattr(estimator, "predict_proba"):
            return replace(model, scale=np.ones(len(self.seen)), offset=np.zeros(len(self.seen)))
        return model

    def _fit(self, estimator: Any, y: Floats | Ints) -> None:
        with quiet_libraries():
            if self.weights is None:
                estimator.fit(self.x.copy(), y)  # a copy, since it may write there and the next k needs them too
            elif "sample_weight" in inspect.signature(estimator.fit).parameters:
                estimator.fit(self.x.copy(), y, sample_weight=self.weights)
            else:
                copies = _as_copies(self.weights)
                estimator.fit(self.inputs.apply(self.sample.table.x[self.rows.repeat(copies)]), y.repeat(copies))

    def constant_path(self, grid: Grid) -> ModelPath:
        constant = Constant.of(self.sample, self.loss)
        return SeparateModels(grid, [constant] * len(grid), len(constant.outputs))


def _as_copies(weights: Floats) -> Ints:
    """Small whole weights exactly. Of others every row gets one, so that no class goes missing."""
    if weights.mean() > MOST_COPIES or (weights != weights.round()).any():
        weights = weights * (MOST_COPIES / weights.mean())
    return np.maximum(weights.round(), 1).astype(np.intp)


@dataclass(frozen=True, kw_only=True)
class Refitted(Learner):
    """A learner whose members are separate fits of a scikit-learn estimator."""

    is_quick: ClassVar[bool] = False
    fits_each_k: ClassVar[bool] = True

    def works_when_asked(self, model: Predictor) -> bool:
        estimator = core.fitted.estimator if isinstance(core := innermost(model), LibraryModel) else None
        steps = (estimator, *(step for _, step in getattr(estimator, "steps", ())))
        return any(hasattr(step, "kneighbors") or hasattr(step, "radius_neighbors") for step in steps)

    @property
    @abstractmethod
    def default_k(self) -> Sequence[float]: ...

    @abstractmethod
    def estimator_at(self, k: float, training: LibrarySample, seed: int) -> Any:
        """An unfitted estimator."""

    def training(self, sample: Sample, loss: Loss) -> LibrarySample:
        return LibrarySample(sample, loss, "scaled", scales_target=True)

    @property
    def is_random(self) -> bool:
        return True

    @property
    def n_fits(self) -> int:
        return len(self.family.values or self.default_k)

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        return self._fit_each(self.training(sample, loss), grid, int(rng.integers(2**31)))

    def _fit_each(self, training: LibrarySample, grid: Grid | None, seed: int) -> ModelPath:
        is_first, grid = grid is None, grid or self.grid_of(self.default_k)
        if training.is_trivial:
            return training.constant_path(grid)
        models: list[Predictor | None] = []
        for k in grid.k:
            try:
                models.append(self._fit_one(k, training, seed))
            except ValueError as error:
                # This is how scikit-learn says that a setting is impossible, or impossible with so few rows.
                models.append(None)
                if is_first and len(models) == len(grid) and not any(models):
                    raise BestkError(f"No value of {self.measure.noun} could be fitted. At {k:g}: {error}") from error
        return SeparateModels(grid, models, training.sample.table.schema.n_outputs)

    def _fit_one(self, k: float, training: LibrarySample, seed: int) -> LibraryModel:
        model = training.fit(self.estimator_at(k, training, seed))
        model.answers(training.x[:1].copy())  # some estimators refuse a setting only when they predict
        if model.seen is not None and model.scale is not None and training.loss.name != "zero_one":
            with contextlib.suppress(ValueError):  # too few rows to calibrate on
                return self._calibrated(model, k, training, seed)
        return model

    def _calibrated(self, model: LibraryModel, k: float, training: LibrarySample, seed: int) -> LibraryModel:
        """Costs need probabilities, which scores are not. They are learnt from the scores of held-out rows."""
        table, scores, scored = training.sample.table, [], []
        n_seen, own_scores = len(training.seen), model.answers(training.x.copy())
        centre, spread = moments(own_scores)
        for train, held in inner_splits(training.sample, CALIBRATION_FOLDS, np.random.default_rng(seed)):
            inner = replace(training, sample=train)
            if len(inner.seen) == n_seen and not inner.is_trivial:
                rows = np.repeat(held.rows, held.counts[held.rows])
                inner_model = inner.fit(self.estimator_at(k, inner, seed))
                inner_centre, inner_spread = moments(inner_model.answers(inner.x))
                scores.append((inner_model.answers(inner.inputs.apply(table.x[rows])) - inner_centre) / inner_spread)
                scored.append(rows)
        # A class that no held-out row shows gets the scores of its training rows.
        unseen = ~np.isin(table.y[training.rows], table.y[np.concatenate(scored)])
        scores.append((own_scores[unseen] - centre) / spread)
        rows = np.concatenate([*scored, training.rows[unseen]])
        weights = None if table.weights is None else table.weights[rows]
        scale, offset = calibration(np.vstack(scores), training.labels(table.y[rows]), weights, centre, spread)
        return replace(model, scale=scale, offset=offset)
