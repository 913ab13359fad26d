"""A fitted scikit-learn estimator with the preparation of its input."""

import contextlib
from collections.abc import Sized
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, get_args

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import level_codes, slices
from learners.core.errors import BestkError
from learners.core.predictor import Predictor
from learners.core.quiet import quiet_libraries
from learners.core.schema import Schema
from learners.core.target import Classes
from learners.fitting.encoding import Encoding
from learners.fitting.targets import shares, softmax
from learners.scikit.bounds import check_trees
from learners.scikit.scores import class_scores
from learners.store.parts import LibraryObject, Part, check_array, check_indices

Form = Literal["scaled", "unscaled", "codes", "frame", "categorical_frame"]
FRAMES = ("frame", "categorical_frame")

TRIAL_ROWS = 64


@dataclass(frozen=True, eq=False)
class Inputs(Part):
    """How rows are handed to an estimator. Only a frame needs the `columns`: each one's name and levels."""

    kind: ClassVar[str] = "inputs"

    form: Form
    encoding: Encoding
    columns: tuple[tuple[str, tuple[str, ...] | None], ...] = ()

    def apply(self, x: Floats) -> Any:
        encoding = self.encoding
        if self.form == "scaled":
            return encoding.apply(x)
        if self.form == "unscaled":
            numbers = x[:, encoding.numeric]
            # Like indicators, effects are never negative here: some estimators accept only counts.
            effects = encoding.level_effects(x) - (encoding.effects.lowest if encoding.effects else 0)
            return np.hstack([np.where(np.isnan(numbers), encoding.centre, numbers), effects, encoding.one_hot(x)])
        if self.form == "codes":  # the boosted models of format 1
            return np.hstack([x[:, encoding.numeric], encoding.slots(x)])
        return self._frame(x)

    def made_up_rows(self, n_rows: int) -> Floats:
        """Rows spread like the training rows, without being any of them."""
        encoding, rng = self.encoding, np.random.default_rng(0)
        by_level: dict[int, Sized] = dict(zip(encoding.nominal, encoding.slot_of_level, strict=True))
        if encoding.effects:
            by_level.update(zip(encoding.effects.columns, encoding.effects.of_level, strict=True))
        x = np.zeros((n_rows, max(len(self.columns), 1 + max([0, *encoding.numeric, *by_level]))))
        x[:, encoding.numeric] = rng.normal(encoding.centre, encoding.scale, (n_rows, len(encoding.numeric)))
        for column, entries in by_level.items():
            x[:, column] = rng.integers(len(entries) - 1, size=n_rows)
        return x

    def _frame(self, x: Floats) -> Any:
        import pandas as pd

        frame = {}
        for (name, levels), cells in zip(self.columns, x.T, strict=True):
            values = cells if levels is None else np.array([*levels, np.nan], object)[level_codes(cells)]
            is_categorical = levels is not None and self.form == "categorical_frame"
            frame[name] = pd.Series(values, dtype=pd.CategoricalDtype(levels) if is_categorical else values.dtype)
        return pd.DataFrame(frame)


@dataclass(frozen=True, eq=False)
class LibraryModel(Predictor):
    """An estimator's answers, times `scale` plus `offset`, are the value or the scores of a softmax over the classes.

    Both are None where the estimator gives probabilities of its own. `scale` is a matrix, or only its diagonal.
    """

    kind: ClassVar[str] = "scikit"

    inputs: Inputs
    fitted: LibraryObject
    seen: Ints | None  # the class that each of the estimator's labels stands for; None for regression
    floor: Floats
    scale: Floats | None = None
    offset: Floats | None = None
    trial: tuple[Floats, Floats] | None = None  # made-up rows, and the outputs for them when the model was stored
    class_factors: Floats | None = None  # undo a tilt in the estimator's own probabilities

    def predict(self, x: Floats) -> Floats:
        outputs = np.empty((len(x), len(self.floor)))
        for part in slices(len(x), self.inputs.encoding.width):
            outputs[part] = self.outputs_from(self.answers(self.inputs.apply(x[part])))
        return outputs

    def answers(self, prepared: Any) -> Floats:
        """(rows, answers): the best that the estimator offers of probabilities, scores and labels."""
        estimator = self.fitted.estimator
        try:
            with quiet_libraries():
                answers = np.asarray(self._ask(estimator, prepared), np.float64).reshape(len(prepared), -1)
        except Exception as error:
            raise BestkError(
                f"{type(estimator).__name__} failed to predict: {type(error).__name__}: {error}"
            ) from error
        if not np.isfinite(answers).all():
            raise BestkError(f"{type(estimator).__name__} predicted something that is not a number.")
        return answers

    def _ask(self, estimator: Any, prepared: Any) -> Any:
        if self.seen is None:
            return estimator.predict(prepared)
        if hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(prepared)
        if hasattr(estimator, "decision_function"):
            return class_scores(estimator, prepared, len(self.seen))
        return np.equal.outer(estimator.predict(prepared), np.arange(len(self.seen)))

    def outputs_from(self, answers: Floats) -> Floats:
        if self.scale is not None and self.offset is not None:
            scaled = answers * self.scale if self.scale.ndim == 1 else np.einsum("ra,ao->ro", answers, self.scale)
            answers = scaled + self.offset
        if self.class_factors is not None:
            answers = shares(answers * self.class_factors)
        if self.seen is None:
            return answers
        outputs = np.zeros((len(answers), len(self.floor)))
        outputs[:, self.seen] = answers if self.scale is None else softmax(answers)
        return shares(outputs, self.floor)

    def for_storage(self) -> "LibraryModel":
        rows = self.inputs.made_up_rows(TRIAL_ROWS)
        try:
            return replace(self, trial=(rows, self.predict(rows)))
        except BestkError:  # a user's estimator may accept only real rows
            return self

    def check(self, schema: Schema) -> None:
        self.inputs.encoding.check(schema)
        check_array("floor", self.floor, (schema.n_outputs,))
        if isinstance(schema.target, Classes):
            check_indices("seen", self.seen, (None,), schema.n_outputs)
        n_answers = 1 if self.seen is None else len(self.seen)
        if self.class_factors is not None:
            check_array("class_factors", self.class_factors, (n_answers,))
        if self.scale is not None:
            check_array("scale", self.scale, (n_answers,) if self.scale.ndim == 1 else (n_answers, n_answers))
            check_array("offset", self.offset, (n_answers,))
        if self.inputs.form not in get_args(Form) or not hasattr(self.fitted.estimator, "predict"):
            raise ValueError("it holds no estimator")
        check_trees(self.fitted.estimator)
        self._check_version()

    def _check_version(self) -> None:
        """scikit-learn promises nothing about a model fitted by another release, so that model must prove itself."""
        import sklearn

        fitted_by = self.fitted.fitted_by
        if fitted_by is None or fitted_by.split(".")[:2] == sklearn.__version__.split(".")[:2]:
            return
        with contextlib.suppress(BestkError):
            if self.trial and np.allclose(self.predict(self.trial[0]), self.trial[1], rtol=1e-6, atol=1e-9):
                return
        raise BestkError(
            f"This model was fitted by scikit-learn {fitted_by}, and does not predict the same under "
            f"{sklearn.__version__}. Install that version, or run the experiment again."
        )
