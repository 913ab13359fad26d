from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from runner.compare.leaderboard import rank_runs
from tests.runner.compare.made_up import DIFFERENCES, FLAT, entries_of, run_of, standings, verdict_of

WORSE = FLAT + DIFFERENCES
NEARLY = FLAT + DIFFERENCES - 0.019
SMALL = {"estimated": (0.5, 0.2, 0.3, 0.3, 0.4)}
OPTIMISTIC = {"description": "bootstrap", "splits": 10, "optimistic": True}


def test_runs_on_shared_splits_get_the_corrected_t():
    entries = entries_of(run_of("knn", WORSE), run_of("tree"))
    assert [(entry.rank, name, entry.standing) for name, entry in entries.items()] == [
        (1, "tree", "best"),
        (2, "knn", "worse"),
    ]
    paired = entries["knn"].paired
    assert (paired.against, paired.test, paired.difference) == (1, "corrected t", pytest.approx(0.02))
    assert paired.p == paired.p_adjusted == pytest.approx(2 * stats.t.sf(3.7697, 9), rel=1e-3)


def test_an_optimistic_estimator_neither_wins_by_it_nor_is_paired():
    flattered = run_of("lookup", FLAT / 10, real=0.4, estimated=[0.02] * 5, resampling=OPTIMISTIC)
    assert standings(flattered, run_of("tree")) == {"tree": "best", "lookup": "unpaired"}


def test_runs_on_different_splits_are_never_paired():
    entries = entries_of(run_of("tree"), run_of("knn", WORSE, splits="holdout"), run_of("lda", WORSE, seed=1))
    assert [(entry.standing, entry.paired) for entry in entries.values()] == [("best", None), *[("unpaired", None)] * 2]


def test_a_run_on_other_splits_is_tested_against_the_best_on_its_own():
    others = [run_of(name, errors + 0.1, splits="boot") for name, errors in [("a", FLAT), ("b", NEARLY), ("c", WORSE)]]
    entries = entries_of(run_of("tree"), *others)
    assert [(entry.standing, entry.paired and entry.paired.against) for entry in entries.values()] == [
        ("best", None),
        ("unpaired", None),
        ("unpaired", 2),
        ("worse", 2),
    ]


def test_a_lead_that_the_real_errors_lack_is_the_optimism_of_choosing_k():
    assert standings(run_of("tree", FLAT, real=0.219), run_of("majority", WORSE))["majority"] == "tied"
    assert standings(run_of("tree", FLAT, real=0.3), run_of("majority", WORSE))["tree"] == "tied"


def test_a_lead_in_real_error_that_the_shared_splits_lack_is_not_proof():
    assert standings(run_of("tree"), run_of("knn", NEARLY, real=0.5))["knn"] == "tied"


def test_holm_covers_every_pair_because_the_best_was_picked():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(4, 10))
    middling = [run_of(f"m{index}", FLAT + 0.01 + each - each.mean()) for index, each in enumerate(noise)]
    knn = entries_of(run_of("tree"), run_of("knn", WORSE), *middling)["knn"]
    assert knn.paired.p_adjusted == pytest.approx(15 * knn.paired.p)
    assert knn.standing == "tied"


def test_one_holdout_gets_mcnemar():
    first, second = np.zeros((2, 45), bool)
    first[:6], second[4:20] = True, True
    paired = entries_of(run_of("tree", wrong=first), run_of("knn", wrong=second))["knn"].paired
    assert (paired.test, paired.p) == ("McNemar", pytest.approx(stats.binomtest(4, 18).pvalue))
    discounted = entries_of(run_of("tree", wrong=first, real=12 / 45), run_of("knn", wrong=second))["knn"].paired
    assert discounted.p == pytest.approx(stats.binomtest(7, 18).pvalue)


def test_one_holdout_under_another_loss_gets_a_paired_t_on_its_blocks():
    runs = [
        run_of(name, [by.mean()], pairing={"block_errors": by.tolist()}) for name, by in [("a", FLAT), ("b", WORSE)]
    ]
    paired = entries_of(*runs)["b"].paired
    assert (paired.test, paired.p) == ("paired t", pytest.approx(stats.ttest_rel(WORSE, FLAT).pvalue))
    assert standings(run_of("a", [0.1]), run_of("b", [0.2]))["b"] == "unpaired"


def over_seeds(rows, n_seeds):
    noisy = FLAT + 3 * DIFFERENCES - 0.05
    runs = [run_of(*each, seed=seed, rows=rows) for seed in range(n_seeds) for each in [("tree", FLAT), ("knn", noisy)]]
    return entries_of(*runs)


def test_more_seeds_on_the_same_rows_prove_nothing_more():
    entries = over_seeds("same", 40)
    assert entries["knn"].standing == "tied"
    assert entries["tree"].seeds == list(range(40))
    assert vars(entries["tree"].real_error) == pytest.approx({"estimate": 0.2, "low": 0.16, "high": 0.28})


def test_more_samples_of_a_population_do():
    assert over_seeds("drawn", 1)["knn"].standing == "tied"
    entries = over_seeds("drawn", 16)
    assert entries["knn"].standing == "worse"
    assert vars(entries["tree"].real_error) == pytest.approx({"estimate": 0.2, "low": 0.19, "high": 0.22})


def test_holdouts_of_several_samples_are_pooled():
    first, second = np.zeros((2, 45), bool)
    first[:6], second[4:12] = True, True
    pair = [("tree", first), ("knn", second)]
    runs = [run_of(name, wrong=wrong, seed=seed, rows="drawn") for seed in range(9) for name, wrong in pair]
    t = stats.ttest_rel(1.0 * second, 1.0 * first).statistic * 3
    assert entries_of(*runs)["knn"].paired.p == pytest.approx(2 * stats.t.sf(t, 9 * 44))


def test_a_few_holdouts_of_the_same_rows_weigh_as_much_as_one():
    def paired(n_seeds):
        pair = [("tree", np.arange(45) < 3), ("knn", np.arange(45) < 20)]
        runs = [run_of(name, wrong=wrong, seed=seed) for seed in range(n_seeds) for name, wrong in pair]
        return entries_of(*runs)["knn"].paired

    assert paired(2).p == paired(4).p == pytest.approx(stats.ttest_1samp(np.arange(45) < 17, 0).pvalue)
    assert [paired(n_seeds).test for n_seeds in (1, 2, 5)] == ["McNemar", "paired t", "corrected t"]


def test_only_shared_seeds_are_paired():
    paired = entries_of(run_of("tree"), run_of("knn", WORSE), run_of("knn", FLAT + 0.5, seed=1))["knn"].paired
    assert paired.difference == pytest.approx(0.02)


def test_a_run_made_twice_counts_once():
    again = run_of("tree", rows="drawn")
    (entry,) = entries_of(run_of("tree", rows="drawn"), replace(again, folder=again.folder / "again")).values()
    assert (entry.seeds, entry.real_error.high) == ([0], pytest.approx(0.28))


def test_runs_without_a_real_error_come_last_and_untested():
    runs = [run_of("knn", FLAT / 10, real=None, estimated=[0.01] * 5), run_of("tree")]
    assert standings(*runs) == {"tree": "best", "knn": "unranked"}
    (group,) = rank_runs(runs[:1]).groups
    assert (group.entries[0].rank, group.entries[0].simplest) == (None, False)
    assert "assessment=auto" in verdict_of(runs[0])[0]


def test_one_run_or_none():
    assert rank_runs([]).groups == []
    verdict = verdict_of(run_of("tree", beats_baseline=False))
    assert "nothing to compare it with" in verdict[0]
    assert verdict[1] == "It cannot be told from the majority rule."


def simplest(*runs):
    return [name for name, entry in entries_of(*runs).items() if entry.simplest]


def test_the_simplest_of_the_tied_goes_by_k_where_k_means_the_same():
    tiny = {"estimated": (0.1, 0.2, 0.3, 0.3, 0.4)}
    trees = (
        run_of("tree"),
        run_of("id3", NEARLY, model_bytes=9999, **SMALL),
        run_of("c45", FLAT + 9 * DIFFERENCES, **tiny),
    )
    assert simplest(*trees) == ["id3"]
    falling = {"k": (16, 8, 4, 2, 1), "measure": "neighbours"}
    one_se = run_of("knn", NEARLY, options={"selection": "one_se"}, **falling, **SMALL)
    assert simplest(run_of("knn", options={"selection": "min"}, **falling), one_se) == ["knn one_se"]


def own(estimator, *errors, **changes):
    config = {"learner": {"estimator": {"_target_": estimator}}}
    return run_of("sklearn", *errors, measure="C", config=config, **changes)


@pytest.mark.parametrize(
    "runs",
    [
        [run_of("knn", measure="neighbours"), run_of("tree", NEARLY, model_bytes=9, **SMALL)],
        [run_of("forest", measure="members"), run_of("bagging", NEARLY, measure="members", **SMALL)],
        [own("sklearn.svm.SVC"), own("sklearn.linear_model.LogisticRegression", NEARLY, **SMALL)],
        [run_of("tree"), run_of("id3", NEARLY, **SMALL), run_of("lda", NEARLY, measure="shrinkage")],
        [run_of("tree"), run_of("id3", NEARLY)],
        [run_of("tree"), run_of("id3", WORSE, **SMALL)],
    ],
    ids=["measures", "learners", "classes", "one odd", "equal k", "no tie"],
)
def test_otherwise_none_is_called_simplest(runs):
    assert simplest(*runs) == []
    assert "simplest" not in " ".join(verdict_of(*runs))


def test_groups_keep_apart_other_rows_losses_and_costs():
    def costs(price):
        return run_of("tree", loss="costs", config={"loss": {"_option_": "costs", "matrix": {"a": {"b": price}}}})

    same_loss = [run_of(name, config={"loss": {"_option_": loss}}) for name, loss in [("a", "auto"), ("b", "zero_one")]]
    board = rank_runs([*same_loss, run_of("tree", rows="edited"), run_of("tree", loss="log"), costs(2), costs(5)])
    assert [(group.data, group.loss, len(group.entries)) for group in board.groups] == [
        ("patients.csv (content same)", "zero_one", 2),
        ("patients.csv (content edited)", "zero_one", 1),
        ("patients.csv", "log", 1),
        ("patients.csv matrix.a.b=2", "costs", 1),
        ("patients.csv matrix.a.b=5", "costs", 1),
    ]


def test_populations_are_told_apart_by_their_settings():
    runs = [
        run_of("tree", rows="drawn", seed=seed, config={"data": {"flip": flip}}) for flip in (0, 1) for seed in (0, 1)
    ]
    assert [(group.data, group.entries[0].seeds) for group in rank_runs(runs).groups] == [
        ("patients.csv flip=0", [0, 1]),
        ("patients.csv flip=1", [0, 1]),
    ]


def test_names_show_what_differs_and_where_the_work_ran_does_not():
    def tree(criterion, **others):
        return run_of(
            "tree", config={"learner": {"criterion": criterion, "min_leaf": 1}, "n_jobs": 2} | others, seed=len(others)
        )

    entries = entries_of(tree("gini"), tree("entropy"), tree("gini", n_jobs=8), run_of("knn", splits="loo"))
    assert {name: entry.seeds for name, entry in entries.items()} == {
        "knn loo": [0],
        "tree folds criterion=entropy": [0],
        "tree folds criterion=gini": [0, 1],
    }


def test_among_many_entries_only_the_tests_shown_are_made_and_no_p_is_the_smaller_for_it(monkeypatch):
    rng = np.random.default_rng(0)
    runs = [run_of(f"m{index}", FLAT + index / 200 + rng.normal(0, 0.004, 10)) for index in range(12)]
    in_full = [entry.paired for entry in entries_of(*runs).values()][1:]
    monkeypatch.setattr("runner.compare.ranking.standings.MOST_PAIRS", 5)
    in_part = [entry.paired for entry in entries_of(*runs).values()][1:]
    assert [(test.against, test.p) for test in in_part] == [(1, test.p) for test in in_full]
    assert all(part.p_adjusted >= full.p_adjusted for part, full in zip(in_part, in_full, strict=True))
    assert in_part[-1].p_adjusted < 0.001
