import re
from pathlib import Path

import numpy as np
import pytest

import bestk
from learners.committee import Ballot
from learners.core.errors import BestkError
from learners.core.loss import CostLoss, LogLoss
from learners.core.sample import Sample
from learners.core.wrapped import innermost
from learners.fitting.inner_splits import inner_splits
from runner.study.ensemble.committee import Committee
from tests.fits import cross_validated, fit, learner_named
from tests.tables import mixed_table, table_of

ZERO_ONE = 1 - np.eye(3)


def winner(combine, opinions, costs=ZERO_ONE):
    outputs = Ballot(combine, costs, np.zeros(len(costs))).count(np.array(opinions)[:, None])
    return CostLoss("costs", costs).decide(outputs).item()


def test_the_three_kinds_of_output_can_each_elect_another_class():
    opinions = [[0.4, 0.35, 0.25]] * 3 + [[0.0, 0.05, 0.95]] * 2 + [[0.25, 0.4, 0.35]]
    assert [winner(combine, opinions) for combine in ("vote", "rank", "mean")] == [0, 1, 2]


def test_a_tied_vote_goes_to_the_greater_mean_probability():
    assert winner("vote", [[0.6, 0.4, 0], [0.1, 0.9, 0]]) == 1
    assert winner("vote", [[0.9, 0.1, 0], [0.4, 0.6, 0]]) == 0


@pytest.mark.parametrize("combine", ["vote", "rank"])
def test_costs_are_weighed_once(combine):
    costs = np.array([[0.0, 1], [10, 0]])
    assert winner(combine, [[0.99, 0.01], [0.99, 0.01], [0.8, 0.2]], costs) == 0
    assert winner(combine, [[0.99, 0.01], [0.8, 0.2], [0.8, 0.2]], costs) == 1


@pytest.mark.parametrize("combine", ["vote", "rank"])
def test_a_unanimous_vote_leaves_each_class_a_chance_under_log_loss(combine):
    table = mixed_table(60)
    path = fit(learner_named("committee", members=["lda", "knn"], combine=combine), table, loss=LogLoss())
    assert path.predict(table.x).min() > 0.05


def test_members_join_by_held_out_error_not_by_apparent_error():
    path = fit(learner_named("committee", members=["lookup", "majority", "lda"]), mixed_table())
    assert [member.kind for member in path.at(0).members] == ["lda"]


def test_choosing_members_finds_no_signal_in_noise():
    rng = np.random.default_rng(0)
    table = table_of(rng.normal(size=(200, 5)), np.arange(200) % 2)
    assert (
        cross_validated(learner_named("committee", members=["knn", "lookup", "tree"], folds=2), table)[1].min() > 0.42
    )


def test_members_that_cannot_do_the_task_sit_out():
    committee = learner_named("committee", members=["lda", "knn", {"_option_": "tree", "family": "depth"}])
    assert fit(committee, mixed_table(classes=None)).grid.k.tolist() == [1, 2]
    assert learner_named("committee", members=["lda"]).tasks == ("classification",)
    with pytest.raises(BestkError, match="members is empty"):
        Committee(members=())


def test_inner_splits_never_train_on_the_future():
    time = np.random.default_rng(0).permutation(30) * 1.0
    [(train, held)] = inner_splits(Sample.whole(table_of(time, time % 2, time=time)), 5, np.random.default_rng(0))
    assert time[train.rows].max() < time[held.rows].min()


def test_the_yaml_in_the_manual_gives_each_member_its_settings(tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "learners.md").read_text(encoding="utf-8")
    (tmp_path / "learner").mkdir()
    (tmp_path / "learner" / "panel.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    quick = "data=iris", "estimator=holdout", "assessment=none", "learner.folds=2", "family.values=[3]"
    result = bestk.run("--config-dir", str(tmp_path), "learner=panel", *quick, record=False)
    members = {member.kind: member for member in innermost(result.model.predictor).members}
    assert set(members) == {"knn", "tree", "scikit"} and members["scikit"].fitted.estimator.kernel == "linear"
    assert result.to_dict()["chosen"]["estimated"] < 0.15
