"""`bestk.Regressor`."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import assert_all_finite, column_or_1d

from learners.core.arrays import Floats
from runner.estimators.base import StudyEstimator


class Regressor(RegressorMixin, StudyEstimator):  # type: ignore[misc]
    """A study of an amount, as a scikit-learn regressor. After `fit`, `result_` is what `bestk.run` returns."""

    _task = "regression"

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows of one of the `groups` stay on one side of every split."""
        amounts = column_or_1d(y, dtype=np.float64, warn=True)
        assert_all_finite(amounts, input_name="y")
        self._study(X, {getattr(y, "name", None): amounts}, sample_weight, groups)
        return self

    def predict(self, X: Any) -> Floats:
        model, rows = self._model_and_rows(X)
        return np.asarray(model.predict(rows))

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """(rows, 2): the ends between which the amount lies in that share of new rows."""
        model, rows = self._model_and_rows(X)
        return np.array(model.predict_interval(rows, level))
