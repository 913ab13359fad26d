import numpy as np
import pytest

from learners.core.errors import BestkError
from learners.core.sample import Sample
from learners.tree.learner import Tree
from runner.study.design.assessments import BiasCorrection, FinalSet, Nested, NoAssessment
from runner.study.metrics.metric import Metric
from runner.study.resampling.automatic import AutomaticEstimator
from runner.study.resampling.bootstrap import Bootstrap, point632plus
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.resampling.leave_one_out import LeaveOneOut
from runner.study.resampling.split_half import SplitHalf
from runner.study.resampling.time_ordered import TimeOrdered
from runner.study.search.no_information import no_information_rate
from runner.study.search.selection import StructuralRisk
from runner.study.search.work import Fitted
from tests.studies import Witness, design_of, k_values, noise_table, study
from tests.tables import default_loss, mixed_table, table_of

SHUFFLED = [KFold(folds=5, repeats=2), Holdout(), SplitHalf(), LeaveOneOut(), Bootstrap(resamples=6)]
ASSESSMENTS = [BiasCorrection(), Nested(folds=3), FinalSet()]


def splits_of(estimator, table, seed=0):
    return list(estimator.splits(Sample.whole(table), np.random.default_rng(seed)))


def numbered(rows, **roles):
    return table_of(np.arange(rows), np.arange(rows) % 2, **roles)


def held_out_scorings(table, **design):
    witness = Witness()
    study(table, witness, **design)
    scorings = [(train, scored) for train, scored in witness.seen if not np.array_equal(train, scored)]
    assert scorings
    return scorings


def column(findings, name):
    return np.array([point[name] for point in findings["curve"]], float)


@pytest.mark.parametrize("estimator", [KFold(repeats=1), SplitHalf(), LeaveOneOut()])
def test_folds_score_each_row_once_and_train_on_the_rest(estimator):
    splits = splits_of(estimator, noise_table(43))
    assert (sum(split.scored for split in splits) == 1).all()
    assert all((split.train + split.scored == 1).all() for split in splits)


def test_each_fold_gets_one_of_ten_rare_rows():
    rare = np.arange(200) >= 190
    assert [split.scored[rare].sum() for split in splits_of(KFold(repeats=3), table_of(np.arange(200), rare))] == [
        1
    ] * 30


def test_a_class_with_fewer_rows_than_folds_is_accepted():
    y = np.repeat([0, 1, 2], [20, 20, 1])
    assert study(table_of(y, y))["chosen"]["estimated"] == pytest.approx(1 / 41)


def test_rows_in_class_order_are_shuffled():
    from sklearn.datasets import load_iris

    assert study(table_of(*load_iris(return_X_y=True)), estimator=KFold(folds=3))["chosen"]["estimated"] < 0.09


@pytest.mark.parametrize("assessment", ASSESSMENTS)
@pytest.mark.parametrize("estimator", SHUFFLED)
def test_a_group_stays_on_one_side_of_every_split_inner_ones_included(estimator, assessment):
    groups = np.random.default_rng(0).permutation(60) // 4
    for train, scored in held_out_scorings(numbered(60, groups=groups), estimator=estimator, assessment=assessment):
        assert not set(groups[train]) & set(groups[scored])


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("assessment", ASSESSMENTS)
@pytest.mark.parametrize("estimator", [AutomaticEstimator(), Holdout(), TimeOrdered(folds=2)])
def test_no_split_trains_on_the_future(estimator, assessment, grouped):
    rng = np.random.default_rng(0)
    time, groups = rng.integers(40, size=200).astype(float), rng.permutation(200) // 8 if grouped else None
    table = numbered(200, time=time, groups=groups)
    for train, scored in held_out_scorings(table, estimator=estimator, assessment=assessment):
        assert time[train].max() < time[scored].min()
        assert groups is None or not set(groups[train]) & set(groups[scored])


def test_time_by_itself_selects_time_ordered_windows():
    table = numbered(100, time=np.arange(100.0))
    assert design_of(Tree()).plan(table).estimator == TimeOrdered()
    assert AutomaticEstimator(test_fraction=0.3).for_table(table) == TimeOrdered(test_fraction=0.3)
    assert [split.scored.sum() for split in splits_of(TimeOrdered(), table)] == [5] * 10


@pytest.mark.parametrize(
    ("roles", "design", "reason"),
    [
        ({"groups": np.arange(40) // 10}, {}, "10 folds need at least 10 groups; there are 4. Use estimator.folds=4"),
        ({"groups": np.zeros(40, int)}, {"estimator": Holdout()}, "at least 2 groups"),
        ({}, {"estimator": KFold(folds=41)}, "41 folds need at least 41 rows"),
        ({}, {"estimator": TimeOrdered()}, "Add data.time"),
        ({}, {"assessment": FinalSet(fraction=0.9)}, "beside the final set"),
        ({"groups": np.arange(40) % 3}, {"estimator": LeaveOneOut(), "assessment": Nested()}, "at least 4 groups"),
        ({"time": np.zeros(40)}, {}, "same time"),
        ({"time": np.arange(40.0)}, {"estimator": Bootstrap()}, "bootstrap shuffles the rows"),
        ({"time": np.arange(40.0)}, {"estimator": LeaveOneOut()}, "train on the future"),
        ({"time": np.arange(40.0)}, {"estimator": KFold()}, "kfold shuffles the rows"),
        ({"time": np.arange(40.0)}, {"estimator": AutomaticEstimator(repeats=3)}, "train on the future"),
        ({}, {"estimator": AutomaticEstimator(test_fraction=0.3)}, "Add estimator=holdout"),
    ],
)
def test_an_invalid_combination_is_refused_with_the_reason(roles, design, reason):
    with pytest.raises(BestkError, match=reason):
        design_of(Tree(), **design).plan(numbered(40, **roles))


def test_srm_is_refused_for_a_learner_without_a_capacity():
    with pytest.raises(BestkError, match="capacity"):
        design_of(Witness(), selection=StructuralRisk())


@pytest.mark.parametrize(("rows", "repeats", "resamples"), [(200, 5, 100), (3000, 3, 20), (20_000, 1, 20)])
def test_auto_repeats_fall_as_the_table_grows(rows, repeats, resamples):
    sample = Sample.whole(numbered(rows))
    assert (KFold().n_splits(sample), Bootstrap().n_splits(sample)) == (10 * repeats, resamples)
    assert KFold().describe(sample).startswith(f"{repeats} x 10-fold" if repeats > 1 else "10-fold")


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        ((0, 0.5, 0.5), 0.5),
        ((0.1, 0.2, 0.5), 0.1696),
        ((0.3, 0.25, 0.5), 0.2684),
        ((0, 0.6, 0.5), 0.5632),
        ((0.5, 0.52, 0.5), 0.5126),
    ],
)
def test_point632plus_gives_the_worked_numbers(errors, expected):
    assert point632plus(*np.array(errors, float)[:, None]) == pytest.approx(expected, abs=5e-5)


def test_point632plus_is_finite_for_one_leaf():
    findings = study(noise_table(40), Tree(family=k_values(1)), estimator=Bootstrap(variant="point632plus"))
    assert 0.5 <= findings["chosen"]["estimated"] < 0.65


@pytest.mark.parametrize("classes", [3, None])
def test_the_no_information_rate_pairs_every_output_with_every_target(classes):
    table = mixed_table(50, classes)
    sample, loss = Sample.whole(table), default_loss(table)
    path = Tree().fit(sample, loss, None, np.random.default_rng(0))
    outputs = path.predict(table.x)
    expected = np.mean([loss.per_row(outputs, np.full((50, 1), y)) for y in table.y], axis=(0, 1))
    assert no_information_rate(Fitted(path, loss, 0), sample, Metric(loss)) == pytest.approx(expected)


def test_the_bootstrap_variants_share_their_resamples_and_only_one_is_optimistic():
    out_of_bag, point632, whole = (
        study(noise_table(), estimator=Bootstrap(resamples=30, variant=variant), assessment=NoAssessment())
        for variant in ("out_of_bag", "point632", "whole_sample")
    )
    expected = 0.368 * column(out_of_bag, "apparent") + 0.632 * column(out_of_bag, "estimated")
    assert column(point632, "estimated") == pytest.approx(expected)
    assert whole["curve"][-1]["estimated"] == pytest.approx(0.368 * out_of_bag["curve"][-1]["estimated"], abs=0.02)
    assert [found["resampling"]["optimistic"] for found in (out_of_bag, point632, whole)] == [False, False, True]
    assert "optimistic" in whole["resampling"]["description"]
    assert "optimistic" in whole["warnings"][0]
    assert not whole["beats_baseline"]


def test_leave_one_out_on_balanced_noise_claims_no_signal():
    findings = study(noise_table(40), estimator=LeaveOneOut())
    assert (findings["curve"][0]["estimated"], findings["baseline"], findings["beats_baseline"]) == (1, 0.5, False)
