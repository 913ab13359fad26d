"""`bestk.Classifier`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

from learners.core.arrays import Floats
from learners.core.errors import BestkError
from learners.core.loss import LEAST_PROBABILITY
from learners.core.target import Labels
from runner.data.raw_table import tidy_name
from runner.estimators.base import StudyEstimator


class Classifier(ClassifierMixin, StudyEstimator):  # type: ignore[misc]
    """A study of classes, as a scikit-learn classifier. After `fit`, `result_` is what `bestk.run` returns.

    A `y` of several yes-or-no columns stands for several labels.
    """

    _task = "classification"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows of one of the `groups` stay on one side of every split."""
        cells = y.toarray() if issparse(y) else np.asarray(y)
        if cells.ndim == 2 and cells.shape[1] > 1:
            columns = pd.DataFrame(y if isinstance(y, pd.DataFrame) else cells)
            self._study(X, {name: own.to_numpy() for name, own in columns.items()}, sample_weight, groups)
            self.classes_, self._label_type = np.arange(cells.shape[1]), cells.dtype
            return self
        labels = column_or_1d(y, warn=True)
        if pd.isna(labels).any():
            raise BestkError("Input y contains NaN. Leave out the rows that have no label.")
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        self._study(X, {getattr(y, "name", None): labels}, sample_weight, groups)
        self.classes_ = np.unique(labels)
        self._place_of_label = self._places()
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """By the run's loss. Under costs, balanced error or F1, that need not be the likeliest class."""
        model, rows = self._model_and_rows(X)
        predicted = model.predict(rows)
        if isinstance(model.schema.target, Labels):
            return np.asarray(predicted).astype(self._label_type)
        codes, labels = pd.factorize(predicted)
        places = np.array([self._place_of_label[label] for label in labels.tolist()], np.intp)
        return np.asarray(self.classes_[places[codes]])

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`, or for each of several labels."""
        model, rows = self._model_and_rows(X)
        known = np.array(model.predict_proba(rows))
        if isinstance(model.schema.target, Labels):
            return known.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)  # scikit-learn allows no certainty here
        probabilities = np.zeros((len(rows), len(self.classes_)))  # a class whose rows all weigh 0 is never given
        probabilities[:, [self._place_of_label[label] for label in model.classes]] = known
        return probabilities

    def _settings(self) -> list[str]:
        return ["data.case=distinct", *super()._settings()]

    def _places(self) -> dict[Any, int]:
        """In `classes_`, of each of the model's labels. Reading has trimmed those that are text."""
        given = [tidy_name(label) if isinstance(label, str) else label for label in self.classes_.tolist()]
        places = {label: place for place, label in enumerate(given)}
        read = {label: tidy_name(label) if isinstance(label, str) else label for label in self.result_.model.classes}
        if len(places) < len(given) or self.result_.record["data"]["unlabelled_rows"] or {*read.values()} - {*places}:
            del self.result_
            raise BestkError(
                "Some labels of y are blank or '?', which mean a missing label, or differ only in their spaces. "
                "Rename them, as with LabelEncoder."
            )
        return {label: places[tidied] for label, tidied in read.items()}
