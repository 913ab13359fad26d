import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from learners.core.contract import Family
from learners.core.sample import Sample
from learners.ensembles.learner import AdaBoost, Bagging, Forest
from tests.tables import default_loss, mixed_table, table_of


def fit(learner, sample):
    return learner.fit(sample, default_loss(sample.table), None, np.random.default_rng(0))


def slanted(rows, n_classes=2):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 6)).astype(np.float32).astype(float)
    score = x[:, :4].sum(axis=1) + 0.5 * rng.normal(size=rows)
    return x, np.digitize(score, np.quantile(score, np.arange(1, n_classes) / n_classes))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_adaboost_agrees_with_scikit_learn_at_every_stage(n_classes):
    x, y = slanted(500, n_classes)
    table = table_of(x, y)
    path = fit(AdaBoost(max_depth=1, family=Family(values=tuple(range(1, 26)))), Sample.whole(table))
    theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=25).fit(x, y).staged_predict(x)
    ours = np.array(table.schema.target.labels)[default_loss(table).decide(path.predict(x))]
    np.testing.assert_array_equal(ours.T, list(theirs))


def test_adaboost_stops_at_a_perfect_member():
    table = table_of(np.arange(20), np.arange(20) >= 10)
    path = fit(AdaBoost(), Sample.whole(table))
    assert len(path.at(len(path.grid) - 1).members) == 1
    assert not default_loss(table).per_row(path.predict(table.x), table.y[:, None]).any()


@pytest.mark.parametrize("learner", [Bagging(members=50), Forest(members=50), AdaBoost(members=50)])
def test_many_members_beat_one(learner):
    table = table_of(*slanted(2000))
    train, test = Sample.whole(table).holdout(0.75, np.random.default_rng(0))
    errors = fit(learner, train).sum_losses(test, default_loss(table), np.zeros(test.size, np.intp), 1)[0] / test.size
    assert errors[-1] < errors[0] - 0.05


@pytest.mark.parametrize("ensemble", [Bagging, Forest, AdaBoost])
def test_a_stage_is_the_ensemble_that_would_have_stopped_there(ensemble):
    sample = Sample.whole(mixed_table())
    long, short = fit(ensemble(members=20), sample), fit(ensemble(members=5), sample)
    np.testing.assert_array_equal(long.predict(sample.table.x)[:, : len(short.grid)], short.predict(sample.table.x))


@pytest.mark.parametrize("classes", [None, 3])
def test_members_predicted_together_give_what_each_gives_alone(classes, monkeypatch):
    monkeypatch.setattr("learners.ensembles.joined.MOST_NODES_JOINED", 1000)
    table = mixed_table(classes=classes)
    path = fit(Forest(members=20), Sample.whole(table))
    forest = path.at(len(path.grid) - 1)
    np.testing.assert_allclose(forest.predict(table.x), np.mean([each.predict(table.x) for each in forest.members], 0))


def test_only_a_forest_is_kept_from_the_best_column():
    x = np.random.default_rng(0).normal(size=(100, 9))
    sample = Sample.whole(table_of(x, x[:, 4] > 0))

    def roots(learner):
        path = fit(learner, sample)
        return np.array([member.column[0] for member in path.at(len(path.grid) - 1).members])

    assert (roots(Bagging()) == 4).all()
    assert (roots(Forest()) == 4).mean() == pytest.approx(3 / 9, abs=0.1)


@pytest.mark.parametrize("ensemble", [Bagging, Forest, AdaBoost])
def test_member_size_is_the_depth_of_every_member(ensemble):
    table = mixed_table(300)
    path = fit(ensemble(members=4, family=Family("member_size", (1, 3))), Sample.whole(table))
    for position, depth in enumerate((1, 3)):
        outlines = [member.outline(table.schema, default_loss(table)) for member in path.at(position).members]
        assert [max(line.depth for line in outline) for outline in outlines] == [depth] * 4
