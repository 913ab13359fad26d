import numpy as np
import pandas as pd
import pytest

import bestk
from runner.study.findings.misses import misses


@pytest.mark.parametrize("learner", ["knn", "lda"])
def test_a_learner_with_no_account_of_its_own_names_the_column_that_decides(learner):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcd"))
    result = bestk.run(f"learner={learner}", data=frame.assign(y=frame.c > 0), target="y", record=False)
    shares = result.record["importances"]
    assert sum(shares.values()) == pytest.approx(1)
    assert shares["c"] > 2 * max(shares[name] for name in "abd")


def test_misses_grow_where_the_noise_does():
    random = np.random.default_rng(0)
    predicted = random.uniform(1, 10, 5000)
    truth = predicted * random.normal(1, 0.1, 5000)
    found = misses(predicted, truth, np.ones(5000))
    assert np.mean(abs(predicted - truth) <= found["nine_in_ten"]) == pytest.approx(0.9, abs=0.001)
    assert found["bands"][-1]["miss"] > 5 * found["bands"][0]["miss"]
    assert all(band["low"] < band["actual"] < band["high"] for band in found["bands"])


def test_equal_predictions_make_one_band_and_weights_count_as_rows():
    found = misses(np.zeros(100), np.arange(100.0), np.arange(100) < 10.0)
    assert (found["half"], len(found["bands"]), found["bands"][0]["actual"]) == (4, 1, 4.5)
