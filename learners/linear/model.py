"""A fitted linear model, and the path of all penalties."""

from dataclasses import dataclass, replace
from typing import ClassVar, get_args

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import Grid, ModelPath
from learners.core.predictor import Coefficient, Predictor
from learners.core.quiet import quiet_libraries
from learners.core.schema import Schema
from learners.core.target import Classes, Label
from learners.core.words import Inputs
from learners.core.wrapped import WrappedModel
from learners.fitting.targets import shares, softmax
from learners.linear.formula import Formula
from learners.linear.objectives import LARGEST_SCORE, Link
from learners.linear.terms import Terms
from learners.store.parts import check_array


@dataclass(frozen=True, eq=False)
class LinearModel(WrappedModel):
    """Within a path, `coefficients` has an axis for k after that of the scores."""

    kind: ClassVar[str] = "linear"

    terms: Terms
    coefficients: Floats  # (scores, terms)
    link: Link
    # Both are None for an amount. Only the classes that have rows have a score or, of two, only the second.
    class_rows: Floats | None
    floor: Floats | None

    def predict_inputs(self, inputs: Inputs) -> Floats:
        """NumPy is slow along a short last axis, so the rows come last until the end."""
        scores = self._scores(inputs).reshape(*self.coefficients.shape[:-1], len(inputs.x))
        if self.class_rows is None or self.floor is None:
            return (np.exp(np.minimum(scores, LARGEST_SCORE)) if self.link == "log" else scores).T
        seen, of_classes = np.flatnonzero(self.class_rows), np.full((len(self.floor), *scores.shape[1:]), -np.inf)
        of_classes[seen[0]] = 0
        of_classes[seen[-len(scores) :]] = scores
        return shares(softmax(of_classes.T), self.floor)

    def _scores(self, inputs: Inputs) -> Floats:
        terms, flat = self.terms, self.coefficients.reshape(-1, self.coefficients.shape[-1])
        intercepts, of_dense, of_words = np.split(flat, [1, terms.n_dense], axis=1)
        scores = np.empty((len(flat), len(inputs.x)))
        with quiet_libraries():
            for part in terms.chunks(len(inputs.x)):
                scores[:, part] = of_dense @ terms.dense(inputs.x[part]).T + intercepts
        if len(terms.vocabulary):
            scores += (terms.words(inputs) @ of_words.T).T
        return scores

    def check(self, schema: Schema) -> None:
        self.terms.check(schema)
        if self.link not in get_args(Link) or isinstance(schema.target, Classes) != (self.link in ("logit", "softmax")):
            raise ValueError("the model's link does not fit the target")
        if isinstance(schema.target, Classes):
            check_array("class_rows", self.class_rows, (schema.n_outputs,))
            check_array("floor", self.floor, (schema.n_outputs,))
        n_scores = 1 if self.class_rows is None else np.count_nonzero(self.class_rows) - (self.link == "logit")
        check_array("coefficients", self.coefficients, (int(n_scores), self.terms.n_dense + len(self.terms.vocabulary)))

    def importances(self, schema: Schema) -> Floats | None:
        spreads = Formula(self.terms, self.coefficients, schema).spreads()
        return spreads / spreads.sum() if spreads.any() else None

    def linear_terms(self, schema: Schema) -> list[Coefficient]:
        coefficients, labels = self.coefficients, list[Label | None]([None])
        if isinstance(schema.target, Classes) and self.class_rows is not None:
            rows_of = {label: rows for label, rows in zip(schema.target.labels, self.class_rows, strict=True) if rows}
            labels = list(rows_of)
            if self.link == "logit":
                positive = _positive(schema.target, rows_of)
                coefficients, labels = coefficients * (1 if positive == labels[1] else -1), [positive]
        return Formula(self.terms, coefficients, schema).coefficients(labels)


@dataclass(frozen=True, eq=False)
class Penalties(ModelPath):
    grid: Grid
    models: LinearModel

    def predict(self, x: Floats) -> Floats:
        return self.models.predict(x)

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return self.models.predict_inputs(inputs)

    def at(self, position: int) -> Predictor:
        """Without the words to which a lasso gave nothing."""
        terms, coefficients = self.models.terms, self.models.coefficients[:, position]
        of_dense, of_words = np.split(coefficients, [terms.n_dense], axis=1)
        if len(used := np.flatnonzero(of_words.any(axis=0))) < len(terms.vocabulary):
            terms = replace(terms, vocabulary=terms.vocabulary.only(used), word_shares=terms.word_shares[used])
        return replace(self.models, terms=terms, coefficients=np.hstack([of_dense, of_words[:, used]]))

    def only(self, positions: Ints) -> "Penalties":
        coefficients = self.models.coefficients.take(positions, axis=1)
        return Penalties(self.grid.only(positions), replace(self.models, coefficients=coefficients))


def _positive(target: Classes, rows_of: dict[Label, float]) -> Label:
    """The user's, or else the rarer. Of two equal classes, the later by name, as "yes" is after "no"."""
    if target.positive is not None and target.positive in rows_of:
        return target.positive
    return min(sorted(rows_of, reverse=True), key=rows_of.__getitem__)
