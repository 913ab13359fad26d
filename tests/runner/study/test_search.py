from dataclasses import dataclass, replace

import numpy as np
import pytest

import bestk
from learners.core.errors import BestkError
from learners.core.wrapped import innermost
from learners.lda import Lda
from learners.majority import Majority
from learners.neighbours.knn import Knn
from learners.tree.learner import Tree
from runner.study.design import workload
from runner.study.design.assessments import BiasCorrection, Nested, NoAssessment
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.resampling.leave_one_out import LeaveOneOut
from runner.study.search.selection import Tolerance
from tests.studies import Elsewhere, Witness, k_values, noise_table, outcome_of, study
from tests.tables import mixed_table, table_of

UNASSESSED = {"assessment": NoAssessment()}


def slope(rows=200, seed=0):
    x = np.random.default_rng(seed).normal(size=(rows, 4))
    return table_of(x, x.sum(axis=1) > 0)


def statuses(findings):
    return [entry["status"] for entry in findings["search"]]


@pytest.mark.parametrize("estimator", [KFold(repeats=2), Holdout(), LeaveOneOut()])
def test_each_candidate_gets_what_it_would_get_alone_and_the_least_error_wins(estimator):
    table, learners = mixed_table(50), [Tree(), Knn(), Lda()]
    together = study(table, learners, estimator=estimator, **UNASSESSED)
    alone = [study(table, learner, estimator=estimator, **UNASSESSED) for learner in learners]
    assert [(each["k"], each["estimated"]) for each in together["search"]] == [
        (each["chosen"]["k"], each["chosen"]["estimated"]) for each in alone
    ]
    best = min(alone, key=lambda each: each["chosen"]["estimated"])
    for key in ("chosen", "curve", "measure", "diagnostics", "pairing", "stability"):
        assert together[key] == best[key]


def test_the_winner_is_the_model_delivered_and_a_tie_goes_to_the_first_listed():
    conclusion = outcome_of(slope(), [Tree(), Lda(), Lda()], **UNASSESSED)
    assert (innermost(conclusion.predictor).kind, statuses(conclusion.findings)[1:]) == ("lda", ["chosen", "finished"])


def test_a_hopeless_candidate_is_dropped_after_the_first_folds():
    witness = Witness()
    findings = study(slope(), [witness, Lda()], assessment=BiasCorrection())
    assert (statuses(findings), len(witness.trained)) == (["dropped", "chosen"], 1 + 5)
    assert findings["search"][0]["estimated"] == pytest.approx(0.5, abs=0.12)


def test_candidates_that_are_as_good_as_each_other_all_finish():
    learners = [Tree(), Knn(), Lda(), Majority()]
    found = [statuses(study(noise_table(120, seed=seed), learners, **UNASSESSED)) for seed in range(8)]
    assert "dropped" not in np.ravel(found)


@pytest.mark.parametrize("assessment", [Nested(folds=3), BiasCorrection()])
def test_a_search_gives_the_same_numbers_wherever_it_runs(assessment, monkeypatch):
    monkeypatch.setattr(workload, "SHORTEST_PARALLEL_FIT", 0)
    table, learners = slope(), [Majority(), Tree(), Knn(), Lda()]
    alone = study(table, learners, assessment=assessment)
    assert "dropped" in statuses(alone)
    assert study(table, learners, assessment=assessment, n_jobs=3) == alone
    assert study(table, learners, assessment=assessment, executor=Elsewhere()) == alone


@pytest.mark.slow
@pytest.mark.parametrize(("assessment", "least"), [(Nested(folds=5), 0.47), (BiasCorrection(), 0.44)])
def test_the_real_error_covers_the_choice_among_candidates(assessment, least):
    """Each candidate has one k, so all of the luck lies in the choice among them. Every model errs 0.5."""
    learners = [Knn(family=k_values(k)) for k in (1, 3, 7, 15)] + [Tree(family=k_values(k)) for k in (3, 8)]
    design = {"estimator": KFold(folds=5, repeats=1), "assessment": assessment}
    found = [study(noise_table(60, seed=seed), learners, **design) for seed in range(25)]
    assert np.mean([each["chosen"]["estimated"] for each in found]) < 0.435
    assert np.mean([each["real_error"]["estimate"] for each in found]) > least


def test_a_candidate_that_gives_no_model_is_listed_with_the_reason():
    learners = [Lda(), Knn(family=k_values(500)), Knn(family=k_values(59)), Tree()]
    findings = study(mixed_table(60, None), learners, **UNASSESSED)
    assert statuses(findings) == ["other_task", "not_fitted", "not_fitted", "chosen"]
    with pytest.raises(BestkError, match="These learners do classification only"):
        study(mixed_table(60, None), [Lda(), replace(Lda(), family=k_values(1))])


@dataclass(frozen=True, kw_only=True)
class Fussy(Lda):
    """Refuses any sample that lacks this row."""

    needs_row: int

    def fit(self, sample, loss, grid, rng):
        if self.needs_row < 0 or not sample.counts[self.needs_row]:
            raise BestkError("I need that row.")
        return super().fit(sample, loss, grid, rng)


@pytest.mark.parametrize("row", [-1, *range(8)])
def test_a_candidate_that_refuses_any_split_leaves_the_others_to_win_even_if_they_were_dropped(row):
    design = {"estimator": KFold(repeats=1), **UNASSESSED}
    assert statuses(study(slope(), [Fussy(needs_row=row), Majority()], **design)) == ["not_fitted", "chosen"]
    with pytest.raises(BestkError, match="I need that row"):
        study(slope(), Fussy(needs_row=row), **design)


def test_under_a_rule_that_leaves_the_least_error_far_behind_no_candidate_is_dropped():
    assert "dropped" not in statuses(study(slope(), [Tree(), Majority()], selection=Tolerance(absolute=0.5)))


def test_a_list_in_a_candidates_settings_is_a_grid():
    candidates = "learner.candidates=[{_option_:tree,min_leaf:[1,20],family:[depth,leaves]},lda]"
    result = bestk.run("data=iris", "learner=search", candidates, "assessment=bbc", record=False)
    found = result.to_dict()
    assert [(entry["learner"], *entry["settings"].values()) for entry in found["search"]] == [
        ("tree", 1, "depth"), ("tree", 1, "leaves"), ("tree", 20, "depth"), ("tree", 20, "leaves"), ("lda",),
    ]  # fmt: skip
    assert found["chosen"]["learner"] == "lda"
    assert "Chosen learner: lda, out of 5 candidates." in result.verdict


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["learner.candidates=[]"], "candidates is empty"),
        (["learner.candidates=[tree,knm]"], "Did you mean 'knn'"),
        (["learner.candidates=[tree,search]"], "cannot stand inside"),
        (["learner.candidates=[{_option_:tree,min_leaf:[]}]"], "must have from 1"),
        (["learner.candidates=[{_option_:tree,min_leaf:[1,0]}]"], "min_leaf cannot be 0"),
        (["family=depth"], "family of its own"),
    ],
)
def test_a_search_that_cannot_be_made_says_why(words, message):
    with pytest.raises(BestkError, match=message):
        bestk.run("data=iris", "learner=search", *words, record=False)
