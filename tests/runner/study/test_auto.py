"""learner=auto: what it keeps, that its error covers its choices, and that it is the same anywhere."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bestk
from learners.committee import Ballot
from learners.core.contract import Learner
from learners.core.errors import BestkError
from learners.core.loss import BrierLoss
from learners.core.sample import Sample
from learners.core.wrapped import innermost
from learners.lda import Lda
from learners.majority import Majority
from learners.neighbours.knn import Knn
from learners.tree.learner import Tree
from runner.study.design.assessments import BiasCorrection, FinalSet, Nested
from runner.study.ensemble.auto import Auto
from runner.study.ensemble.choosing import Judges, votes_by_size
from runner.study.ensemble.effort import EFFORTS, Effort
from runner.study.ensemble.greedy import greedy_order
from runner.study.metrics.options import NamedLoss
from runner.study.resampling.bootstrap import Bootstrap
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.leave_one_out import LeaveOneOut
from runner.study.search.candidates import Candidate
from tests.studies import Elsewhere, noise_table, outcome_of, study
from tests.tables import mixed_table, table_of


def auto_of(*learners, **settings):
    return Auto(candidates=tuple(Candidate(each, type(each).__name__) for each in learners), **settings)


CHEAP = auto_of(Tree(), Lda(), Knn(), Majority())


def statuses(findings):
    return {entry["learner"]: entry["status"] for entry in findings["search"] if "within" in entry}


def test_a_member_joins_as_often_as_the_best_mixture_needs():
    truth = np.random.default_rng(0).normal(size=(500, 1))
    opinions = np.array([truth + 9, truth + 1, truth - 3])
    order = greedy_order(
        opinions, Ballot("mean", None, np.zeros(1)), lambda each: ((each[..., 0] - truth) ** 2).sum(0), 4
    )
    assert votes_by_size(order, np.array([1, 2, 3]), 3).tolist() == [[0, 2, 0], [0, 3, 1], [0, 3, 1]]


def test_learners_that_see_different_things_are_combined_and_beat_each_alone():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(6000, 6))
    y = x[:, :4].sum(axis=1) + 5 * (np.abs(x[:, 4]) > 1) + 0.3 * rng.normal(size=6000)
    learner = auto_of(Tree(), Knn(), Lda(), Majority())
    conclusion = outcome_of(table_of(x[:600], y[:600], regression=True), learner)
    findings, error = conclusion.findings, np.mean((conclusion.predictor.predict(x[600:])[:, 0] - y[600:]) ** 2)
    members = {entry["learner"]: entry for entry in findings["search"] if "within" in entry}
    assert min(members[name]["share"] for name in ("Tree", "Knn")) > 0.2 and members["Lda"]["status"] == "other_task"
    assert findings["real_error"]["high"] < 1.1 * min(members[name]["estimated"] for name in ("Tree", "Knn"))
    assert error < findings["real_error"]["high"]


class Guesses(Learner):
    """Each k answers at random, so that choosing among many finds one that fits any rows by luck."""

    families = {"seed": Knn().measure}  # noqa: RUF012

    def fit(self, sample, loss, grid, rng):
        shuffled = replace(sample.table, y=rng.permutation(sample.table.y))
        return Knn().fit(replace(sample, table=shuffled), loss, grid, rng)


def test_on_noise_the_error_is_not_flattered_by_choosing_k_and_members():
    learner = auto_of(Knn(), Tree(), Lda(), Guesses())
    errors = [
        study(noise_table(200, 20, seed), learner, assessment=BiasCorrection())["real_error"]["estimate"]
        for seed in range(25)
    ]
    assert np.mean(errors) > 0.48


def test_no_choice_that_answers_a_part_depends_on_its_targets():
    rows = np.arange(500)
    y, parts = rows % 2, (4 - rows // 75).clip(0)  # part 0 is large enough to overturn the others
    timid = np.eye(2)[y] * 0.2 + 0.4  # always right, so that bolder probabilities pay

    def answers(y):
        sample = Sample.whole(table_of(rows, y))
        judges = Judges(sample, rows, parts, parts, rows >= 0, BrierLoss(2))
        return judges.settings(timid[:, None], np.array([True]))[0].of(timid[:, None])

    np.testing.assert_array_equal(answers(y), answers(np.where(parts, y, 1 - y)))
    assert answers(y).max() > 0.9


def test_a_small_table_is_nested_on_three_inner_folds():
    sizes = []

    class Counted(Lda):
        def fit(self, sample, loss, grid, rng):
            sizes.append(sample.size)
            return super().fit(sample, loss, grid, rng)

    assert study(noise_table(75), auto_of(Counted()))["real_error"]["method"] == "nested"
    assert sizes == [60] * 5 + [40, 40, 40, 60] * 5


def test_the_model_is_the_same_on_any_number_of_threads_and_elsewhere():
    table = mixed_table(200)
    runs = [outcome_of(table, CHEAP, **where) for where in ({}, {"n_jobs": 3}, {"executor": Elsewhere()})]
    for other in runs[1:]:
        assert other.findings["search"] == runs[0].findings["search"]
        np.testing.assert_array_equal(other.predictor.predict(table.x), runs[0].predictor.predict(table.x))


@pytest.mark.parametrize(
    "design",
    [
        {"estimator": Holdout()},
        {"estimator": Bootstrap(resamples=6, variant="whole_sample")},
        {"estimator": LeaveOneOut(), "loss": NamedLoss(name="auc")},
        {"assessment": Nested(folds=2, inner_folds=2), "loss": NamedLoss(name="f1")},
        {"assessment": FinalSet(), "loss": NamedLoss(name="balanced")},
        {"loss": NamedLoss(name="log")},
    ],
)
def test_it_serves_each_design(design):
    x = np.random.default_rng(0).normal(size=(60, 2))
    findings = study(table_of(x, x[:, 0] > 0.3), CHEAP, **{"assessment": BiasCorrection(), **design})
    assert findings["real_error"]["estimate"] < 0.5 * findings["baseline"]


def test_with_time_the_members_are_fitted_again_to_the_latest_rows():
    x = np.arange(300.0)
    model = outcome_of(table_of(x, x, regression=True, time=x), auto_of(Tree(), Knn())).predictor
    assert model.predict(np.array([[299.0]])).item() > 295


def test_a_large_table_is_raced_on_a_part_and_scored_on_fewer_folds(monkeypatch):
    small = Effort(scale=1, folds=5, most_scored=5, cells=100, fewest_rows_scored=300, raced_rows=150, unraced_cells=1)
    monkeypatch.setitem(EFFORTS, "standard", small)
    x = np.random.default_rng(0).normal(size=(1000, 4))
    learner = auto_of(Lda(), Majority(), Tree(), Knn(), most_rows={"Knn": 999})
    findings = study(table_of(x, x.sum(axis=1) > 0), learner)
    assert statuses(findings) == {"Lda": "finished", "Majority": "dropped", "Tree": "finished", "Knn": "too_many_rows"}
    assert findings["resampling"]["splits"] == 2
    assert next(each for each in findings["search"] if each["learner"] == "Majority")["estimated"] > 0.35


class Refuses(Lda):
    def fit(self, sample, loss, grid, rng):
        raise BestkError("Install something.")


def test_a_learner_that_refuses_sits_out_and_its_reason_is_told():
    findings = study(mixed_table(200), auto_of(Refuses(), Tree()))
    assert statuses(findings)["Refuses"] == "not_fitted"
    assert "Refuses sat out. Install something." in findings["warnings"]
    with pytest.raises(BestkError, match="Install something"):
        study(mixed_table(), auto_of(Refuses()))


@pytest.mark.slow
@pytest.mark.parametrize(("target", "loss"), [("a", "auto"), (["a", "b"], "f1"), ("cost", "quantile")])
def test_the_portfolio_takes_text_weights_and_groups_and_its_model_is_stored(target, loss, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    words = rng.choice(["late", "parcel", "thanks", "very", "good", "broken", "again", "today", "the", "my"], (150, 5))
    frame = pd.DataFrame({"note": map(" ".join, words), "size": rng.normal(size=150), "w": rng.uniform(1, 2, 150)})
    truths = {
        "a": frame.note.str.contains("broken"),
        "b": frame["size"] > 0,
        "cost": np.exp(frame["size"]) * rng.uniform(1, 1.3, 150),
    }
    frame = frame.assign(shop=np.arange(150) // 3, **{name: truths[name] for name in np.ravel(target).tolist()})
    keys = (
        "data.text=[note]",
        "data.weight=w",
        "data.group=shop",
        "learner.effort=quick",
        "assessment=bbc",
        "tracking=none",
    )
    result = bestk.run("learner=auto", f"loss={loss}", *keys, data=frame, target=target)
    assert result.record["real_error"]["estimate"] < 0.5 * result.record["baseline"]
    assert all(words in " ".join(result.verdict) for words in ("learners tried", "a single tree"))
    assert np.array_equal(bestk.load(result.folder).predict(frame), result.model.predict(frame))
    assert innermost(result.model.predictor).kind in ("committee", "each_label")
