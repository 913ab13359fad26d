import json
from dataclasses import dataclass, field

import numpy as np
import pytest

from learners.core.contract import Family, Learner
from learners.core.errors import BestkError
from learners.core.sample import Sample
from learners.naive_bayes.learner import NaiveBayes
from learners.neighbours.knn import Knn
from learners.tree.learner import Tree
from runner.common.progress import Progress
from runner.study.design import workload
from runner.study.design.assessments import BiasCorrection, Nested, NoAssessment
from runner.study.metrics.options import NamedLoss
from runner.study.resampling.bootstrap import Bootstrap
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.resampling.leave_one_out import LeaveOneOut
from runner.study.search import blocks, tuner
from runner.study.seeds import Purpose, Seeds
from tests.studies import Elsewhere, Witness, k_values, noise_table, study
from tests.tables import default_loss, mixed_table, table_of

ONCE = KFold(repeats=1)


class Listener(Progress):
    def __init__(self, witness=None):
        self.notes, self.stages, self.witness = [], [], witness

    def note(self, text):
        self.notes.append((text, len(self.witness.trained)))

    def start(self, label, total):
        self.stages.append([label, total])

    def advance(self, steps=1):
        self.stages[-1][1] -= steps


@pytest.mark.parametrize("classes", [3, None])
@pytest.mark.parametrize("estimator", [KFold(folds=7, repeats=2), Holdout(), Bootstrap(resamples=8)])
def test_the_curve_is_the_mean_over_rows_of_each_rows_held_out_loss(estimator, classes):
    table, rng = mixed_table(60, classes), np.random.default_rng(0)
    sample, loss = Sample.whole(table), default_loss(table)
    grid = Tree().fit(sample, loss, None, rng).grid
    sums, times = np.zeros((60, len(grid))), np.zeros(60)
    for train, scored in estimator.splits(sample, Seeds(0).rng(Purpose.SPLITS)):
        outputs = Tree().fit(Sample(table, train), loss, grid, rng).predict(table.x)
        sums, times = sums + loss.per_row(outputs, table.y[:, None]) * scored[:, None], times + scored
    curve = study(table, estimator=estimator, assessment=NoAssessment())["curve"]
    assert [point["estimated"] for point in curve] == pytest.approx((sums[times > 0] / times[times > 0, None]).mean(0))


@pytest.mark.parametrize("estimator", [ONCE, KFold(repeats=10), Bootstrap(resamples=50)])
def test_the_standard_error_comes_from_rows_and_does_not_shrink_with_resamples(estimator):
    point = study(mixed_table(150), estimator=estimator, assessment=NoAssessment())["curve"][-1]
    assert point["se"] == pytest.approx(np.sqrt(point["estimated"] * (1 - point["estimated"]) / 149), rel=0.01)


def test_the_standard_error_of_grouped_copies_is_that_of_the_groups():
    rng, groups = np.random.default_rng(0), np.arange(400) // 8
    table = table_of(rng.normal(size=(50, 2))[groups], rng.integers(2, size=50)[groups], groups=groups)
    point = study(table, assessment=NoAssessment())["curve"][-1]
    assert point["estimated"] > 0.35
    assert point["se"] == pytest.approx(0.5 / np.sqrt(50), rel=0.06)


def test_blocks_of_many_rows_keep_the_curve_and_about_its_standard_error(monkeypatch):
    table = mixed_table(1000)
    by_row = study(table, estimator=ONCE)
    monkeypatch.setattr(blocks, "CELLS", 1)
    by_block = study(table, estimator=ONCE)
    for name, within in (("estimated", 1e-9), ("se", 0.2)):
        assert [p[name] for p in by_block["curve"]] == pytest.approx([p[name] for p in by_row["curve"]], rel=within)


def test_a_fold_touches_only_its_own_share_of_the_blocks():
    sample, rng = Sample.whole(noise_table(5000)), np.random.default_rng(0)
    dealt = blocks.Blocks(sample, blocks.most_blocks(30_000), rng)
    touched = [len(dealt.place(np.flatnonzero(split.scored)).touched) for split in ONCE.splits(sample, rng)]
    assert (dealt.count, max(touched)) == (128, 14)


@pytest.mark.parametrize(
    "design",
    [
        {"estimator": ONCE, "assessment": Nested(folds=3)},
        {"estimator": Bootstrap(resamples=9), "assessment": BiasCorrection()},
    ],
)
def test_the_seed_alone_decides_the_numbers_wherever_the_jobs_run(design, monkeypatch):
    monkeypatch.setattr(workload, "SHORTEST_PARALLEL_FIT", 0)
    table, learner, cluster = mixed_table(1100, None), Tree(family=Family("reduced_error")), Elsewhere()
    alone = study(table, learner, **design)
    assert study(table, learner, n_jobs=3, **design) == alone
    assert study(table, learner, executor=cluster, **design) == alone
    assert max(map(len, cluster.sent[1:])) < table.x.nbytes
    assert study(table, learner, seed=1, **design)["curve"] != alone["curve"]


def test_diagnostics_need_no_refit_unless_the_models_are_too_large_to_keep(monkeypatch):
    table, kept, dropped = table_of(np.arange(40), np.arange(40) % 3), Witness(), Witness()
    expected = study(table, kept, estimator=KFold(repeats=2), assessment=BiasCorrection())
    monkeypatch.setattr(tuner, "KEPT_BYTES", 1)
    assert study(table, dropped, estimator=KFold(repeats=2), assessment=BiasCorrection()) == expected
    assert (len(kept.trained), len(dropped.trained)) == (21, 31)


def test_a_k_that_some_fold_cannot_fit_is_shown_as_such():
    findings = study(noise_table(20), Knn(family=k_values(*range(1, 20))), estimator=KFold(folds=5))
    assert [point["k"] for point in findings["curve"] if point["estimated"] is None] == [19, 18, 17]
    assert findings["chosen"]["k"] <= 16
    assert "17, 18, 19 (neighbours) could not be fitted" in findings["warnings"][0]
    json.dumps(findings, allow_nan=False)


def test_no_k_that_fits_is_refused():
    with pytest.raises(BestkError, match=r"No k \(neighbours: 18 to 19\) could be fitted"):
        study(noise_table(20), Knn(family=k_values(18, 19)), estimator=KFold(folds=5))


@pytest.mark.parametrize("loss", ["zero_one", "log"])
def test_a_learners_leave_one_out_shortcut_gives_what_refitting_does(loss, monkeypatch):
    learner, table = NaiveBayes(family=k_values(1, 2, 4, 9)), mixed_table(30)
    design = {"estimator": LeaveOneOut(), "assessment": BiasCorrection(), "loss": NamedLoss(name=loss)}
    cluster = Elsewhere()
    quick = study(table, learner, executor=cluster, **design)
    assert len(cluster.sent) < table.n_rows
    monkeypatch.setattr(NaiveBayes, "leave_one_out", Learner.leave_one_out)
    slow = study(table, learner, **design)
    assert quick["curve"] == [pytest.approx(point) for point in slow["curve"]]
    assert quick["real_error"] == pytest.approx(slow["real_error"])
    assert quick["pairing"]["errors"] == pytest.approx(slow["pairing"]["errors"])
    assert quick["diagnostics"]["confusion"] == slow["diagnostics"]["confusion"]


@dataclass(frozen=True, kw_only=True)
class Shallow(Tree):
    """Its own range of depths is too short, and grows by a level at a time."""

    family: Family = field(default_factory=lambda: Family("depth"))

    def fit(self, sample, loss, grid, rng):
        return super().fit(sample, loss, grid or self.grid_of([0, 1]), rng)

    def wider(self, grid, end, sample):
        return self.grid_of([*grid.k, grid.k[-1] + 1]) if end == "most_complex" else None


def staircase(steps):
    y = np.arange(512) % steps
    return table_of(y, y)


def test_a_default_range_widens_until_the_least_error_lies_inside_it():
    findings = study(staircase(8), Shallow(), estimator=ONCE)
    assert ([point["k"] for point in findings["curve"]], findings["chosen"]["k"]) == ([0, 1, 2, 3, 4], 3)
    assert findings["warnings"] == []


@pytest.mark.parametrize(("learner", "deepest"), [(Shallow(), 5), (Shallow(family=Family("depth", (0, 1, 2))), 2)])
def test_a_range_that_is_set_by_hand_or_has_widened_enough_gets_a_warning(learner, deepest):
    findings = study(staircase(64), learner, estimator=KFold(folds=4, repeats=1), assessment=NoAssessment())
    assert findings["chosen"]["k"] == deepest
    assert f"most complex end of the range, k = {deepest}" in findings["warnings"][0]


def test_no_warning_where_nothing_lies_beyond_the_end():
    findings = study(table_of(np.arange(300), np.arange(300) // 10 % 2), Knn(family=k_values(1, 21)), estimator=ONCE)
    assert (findings["chosen"]["k"], findings["warnings"]) == (1, [])


@pytest.mark.parametrize("family", ["pruned", "leaves", "depth"])
def test_no_warning_where_a_range_set_by_hand_reaches_past_the_full_tree(family):
    findings = study(staircase(8), Tree(family=Family(family, (1, 2, 500))), estimator=ONCE)
    assert (findings["chosen"]["k"], findings["warnings"]) == (findings["curve"][-1]["k"], [])


@pytest.mark.parametrize("family", ["leaves", "depth"])
def test_a_range_that_stops_short_of_the_full_tree_gets_a_warning(family):
    findings = study(staircase(8), Tree(family=Family(family, (1, 2))), estimator=ONCE)
    assert "most complex end" in findings["warnings"][0]


@pytest.mark.parametrize(("fit_seconds", "expected"), [(1e-4, []), (60, ["roughly 11 minutes for 11 fits"])])
def test_long_work_is_announced_before_the_first_fit(fit_seconds, expected):
    witness = Witness(fit_seconds=fit_seconds, is_quick=False)
    listener = Listener(witness)
    study(table_of(np.arange(40), np.arange(40) % 2), witness, estimator=ONCE, progress=listener)
    assert all(words in text and fits == 0 for words, (text, fits) in zip(expected, listener.notes, strict=True))
    assert {steps_left for _, steps_left in listener.stages} == {0}
