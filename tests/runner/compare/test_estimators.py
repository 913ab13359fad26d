import numpy as np
import pytest
from scipy import stats

import bestk
from tests.runner.compare.made_up import by_estimator, json_of, said_of

TRUE = (0.5, 0.3, 0.34)
OPTIMISTIC = {"description": "bootstrap", "splits": 100, "optimistic": True}


def over_seeds(estimator, curves):
    return [by_estimator(estimator, curve, TRUE, seed) for seed, curve in enumerate(curves)]


def test_bias_scatter_and_regret_are_taken_at_the_chosen_k():
    steady = over_seeds("kfold", [(0.5, 0.31, 0.4), (0.5, 0.33, 0.4), (0.5, 0.32, 0.4)])
    hopeful = over_seeds("holdout", [(0.5, 0.2, 0.4), (0.5, 0.3, 0.24), (0.5, 0.3, 0.14)])
    kfold, holdout = json_of(*hopeful, *steady)["groups"][0]["estimators"]
    assert [kfold[key] for key in ("name", "bias", "scatter", "regret")] == pytest.approx(["kfold", 0.02, 0.01, 0])
    misses, regrets = [-0.1, -0.1, -0.2], [0, 0.04, 0.04]
    assert [holdout[key] for key in ("bias", "scatter", "regret", "p_adjusted")] == pytest.approx(
        [np.mean(misses), np.std(misses, ddof=1), np.mean(regrets), stats.ttest_1samp(regrets, 0).pvalue]
    )


def test_a_better_choice_of_k_wins_and_among_equal_choices_the_truer_figure():
    biased = over_seeds("bootstrap", [(0.6, 0.4, 0.5)] * 8)
    assert "Estimate with bootstrap" in said_of(*biased, *over_seeds("holdout", [(0.5, 0.35, 0.34)] * 8))
    once_wrong = over_seeds("kfold", [(0.5, 0.3, 0.4)] * 7 + [(0.5, 0.35, 0.34)])
    assert "Estimate with kfold" in said_of(*biased, *once_wrong)


def test_on_a_table_no_model_is_crowned_for_the_luck_of_its_splits():
    lucky = by_estimator("holdout", (0.5, 0.3, 0.1), real=0.1)
    said = said_of(lucky, by_estimator("kfold", (0.5, 0.3, 0.4)))
    assert "Leaderboard" not in said and "Best" not in said and "regret" not in said
    assert "choose 2 to 4 leaves" in said and "is flat, but for that of holdout" in said
    assert "Recommendation: Estimate with kfold" in said


def test_an_optimistic_estimator_is_labelled_and_not_recommended():
    flattering = by_estimator("bootstrap", (0.5, 0.1, 0.01), resampling=OPTIMISTIC)
    said = said_of(flattering, by_estimator("holdout", (0.5, 0.3, 0.4)))
    assert "1.0% (optimistic)" in said and "Estimate with holdout" in said


def test_one_sample_cannot_rank_them():
    said = said_of(*over_seeds("kfold", [(0.5, 0.35, 0.34)]), *over_seeds("holdout", [(0.5, 0.2, 0.4)]))
    assert "cannot rank estimators" in said and "Estimate with kfold" in said


def test_with_several_learners_the_models_are_ranked_and_the_estimators_compared_within_each():
    runs = [by_estimator(way, (0.5, 0.3, 0.4), learner=name) for way in ("kfold", "loo") for name in ("tree", "knn")]
    said = said_of(*runs)
    assert all(title in said for title in ("Leaderboard for", "Estimators for tree on", "Estimators for knn on"))
    assert "Recommendation: Use " in said


@pytest.mark.slow
def test_a_real_sweep_finds_the_known_biases():
    words = ["data=led", "data.rows=100", "estimator=bootstrap", "estimator.resamples=10", "assessment=none"]
    board = bestk.sweep(*words, "estimator.variant=out_of_bag,whole_sample", "seed=range(4)", record=False)
    bias = {each["name"]: each["bias"] for each in board.to_dict()["groups"][0]["estimators"]}
    assert bias["bootstrap variant=out_of_bag"] > 0 and bias["bootstrap variant=whole_sample"] < -0.1
