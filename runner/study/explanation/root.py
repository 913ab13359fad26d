"""Information gain and gain ratio at the root of a tree."""

import numpy as np

from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.target import Classes
from runner.study.explanation.fields import RootSplit, RootSplits

# Beyond this the figures hardly change, and every run of a tree pays for them.
MOST_ROWS = 10_000


def root_splits(model: Predictor, sample: Sample) -> RootSplits | None:
    """None unless the model is one tree of classes."""
    schema = sample.table.schema
    if not (model.is_one_tree and isinstance(schema.target, Classes) and schema.columns):
        return None
    from learners.tree.first_tests import first_tests  # it needs Numba, which other learners are spared

    rows = sample.rows
    if len(rows) > MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False))
    entropy, tests = first_tests(sample, rows)
    splits: list[RootSplit] = [
        {"column": column.name, "gain": gain, "gain_ratio": ratio, "threshold": threshold, "is_date": column.is_date}
        for column, (gain, ratio, threshold) in zip(schema.columns, tests, strict=True)
    ]
    return {"rows": len(rows), "entropy": entropy, "columns": sorted(splits, key=lambda split: -split["gain"])}
