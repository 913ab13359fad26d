"""A sample as LightGBM takes it. It holds targets in single precision, so they are brought to a size of about 1."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from learners.boosting.library import Rows
from learners.boosting.model import Link
from learners.core.loss import DistanceLoss, Loss
from learners.core.sample import Sample
from learners.fitting.encoding import Encoding
from learners.fitting.targets import class_counts, floor_of
from learners.levels.responses import Responses

# A round costs as much for each column, and among many more columns than rows only those that tell alone can be found.
FEWEST_KEPT_COLUMNS = 300
MOST_RESPONSES = 32
OBJECTIVES = {"squared": "l2", "absolute": "l1", "quantile": "quantile", "poisson": "poisson"}


@dataclass(frozen=True, eq=False)
class Problem:
    encoding: Encoding
    link: Link
    objective: dict[str, Any]

    @classmethod
    def of(cls, sample: Sample, loss: Loss) -> "Problem | None":
        """None where there is only a constant to learn: one value of the target, or no column that varies."""
        y, weights, encoding = sample.table.y[sample.rows], sample.weights[sample.rows], Encoding.of(sample)
        if not (encoding.n_columns and np.ptp(y)):
            return None
        encoding = _screened(encoding, sample)
        if not isinstance(loss, DistanceLoss):
            link = Link(np.unique(y).astype(np.int32), floor_of(class_counts(sample), loss))
            is_binary = link.n_scores == 1
            return cls(
                encoding, link, {"objective": "binary" if is_binary else "multiclass", "num_class": link.n_scores}
            )
        mean, objective = (
            float(np.average(y, weights=weights)),
            {"objective": OBJECTIVES[loss.name], "alpha": loss.level},
        )
        if loss.name == "poisson":
            return cls(encoding, Link(None, np.zeros(1), 0.0, mean, is_logarithm=True), objective)
        return cls(
            encoding, Link(None, np.zeros(1), mean, float(np.average(abs(y - mean), weights=weights))), objective
        )

    @property
    def nominal(self) -> list[int]:
        return list(range(self.encoding.n_numbers, self.encoding.n_columns))

    def rows_of(self, sample: Sample) -> Rows:
        table, link, rows = sample.table, self.link, np.repeat(sample.rows, sample.counts[sample.rows])
        y = (table.y[rows] - link.centre) / link.spread if link.seen is None else link.seen.searchsorted(table.y[rows])
        weights = None if table.weights is None else table.weights[rows]
        return Rows(self.encoding.codes(table.x[rows]), y.astype(np.float64), weights)


def _screened(encoding: Encoding, sample: Sample) -> Encoding:
    """With no more numeric columns than rows: those that go best with the target."""
    most, rows = max(FEWEST_KEPT_COLUMNS, sample.size), sample.rows
    if len(encoding.numeric) <= most:
        return encoding
    targets, weights = Responses.of(sample.table, rows, MOST_RESPONSES)(rows), sample.weights[rows]
    targets = (targets - np.average(targets, 0, weights)) * weights[:, None]
    merits = np.square(np.einsum("rc,rt->ct", encoding.scaled(sample.table.x[rows]), targets)).sum(axis=1)
    kept = np.sort(np.argsort(-merits, kind="stable")[:most])
    return replace(encoding, numeric=encoding.numeric[kept], centre=encoding.centre[kept], scale=encoding.scale[kept])
