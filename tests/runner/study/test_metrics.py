"""Rows are scored through their weights."""

from dataclasses import replace

import numpy as np
import pytest

from learners.majority import Majority
from runner.study.resampling.kfold import KFold
from tests.studies import study
from tests.tables import table_of

ONCE = KFold(repeats=1)


def test_rows_are_scored_by_their_weights():
    rng = np.random.default_rng(0)
    is_rare, weights = np.arange(200) % 4 == 0, rng.integers(1, 6, 200).astype(float)
    table = replace(table_of(np.zeros(200), is_rare), weights=weights)
    findings = study(table, Majority(), estimator=ONCE)
    expected = np.average(is_rare, weights=weights)
    found = findings["chosen"]["apparent"], findings["chosen"]["estimated"], findings["real_error"]["estimate"]
    assert (*found, findings["baseline"]) == pytest.approx([expected] * 4)
    se = np.linalg.norm(weights * (is_rare - expected)) / weights.sum()
    assert findings["curve"][0]["se"] == pytest.approx(se, rel=0.01)
