import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from learners.ensembles.learner import ExtraTrees
from learners.tree.growing.grow import grow
from learners.tree.growing.state import Rules
from learners.tree.structure import LEAF, check_branches, leaves_of
from tests.fits import fit
from tests.learners.tree.test_growing import problems
from tests.tables import table_of


@given(problems(), st.integers(0, 10**6))
def test_rows_reach_the_leaves_that_they_were_grown_in_and_each_gain_is_the_fall_in_impurity(problem, seed):
    table, counts, criterion, min_leaf = problem
    grown = grow(table, counts, Rules(criterion == "entropy", min_leaf=min_leaf, random_cuts=True), seed)
    tree, facts = grown.branches, grown.facts
    check_branches(tree, table.schema)
    leaves, positions = leaves_of(tree, table.x)[grown.members], np.arange(len(grown.members))
    assert ((facts.start[leaves] <= positions) & (positions < facts.end[leaves])).all()
    assert (facts.weight[1:] >= min_leaf).all()
    for node in np.flatnonzero(tree.column != LEAF):
        children = facts.impurity[tree.first_child[node] :][:2]
        assert facts.gain[node] == pytest.approx(facts.impurity[node] - children.sum(), abs=1e-8)
    if min_leaf == 1:
        for leaf in np.flatnonzero((tree.column == LEAF) & (facts.impurity > 0)):
            assert len(np.unique(np.nan_to_num(table.x[grown.members[leaves == leaf]], nan=-1), axis=0)) == 1


def test_a_threshold_is_uniform_between_the_ends_however_the_rows_lie():
    table = table_of([0, 1, 2, 3, 100], [0, 1, 0, 1, 0])
    roots = [
        grow(table, np.ones(5, np.int32), Rules(random_cuts=True), seed) for seed in range(10**9, 10**18, 5 * 10**15)
    ]
    quartiles = np.quantile([grown.branches.threshold[0] for grown in roots], [0.25, 0.5, 0.75])
    np.testing.assert_allclose(quartiles, [25, 50, 75], atol=10)


@pytest.mark.parametrize("regression", [False, True])
def test_predicts_as_scikit_learn_does(regression):
    rng = np.random.default_rng(0)
    x, fresh = rng.normal(size=(2, 400, 9))
    y = x[:, 0] + x[:, 1] * x[:, 2] + 0.3 * rng.normal(size=400)
    table = table_of(x, y if regression else y > 0, regression=regression)
    rival = (ExtraTreesRegressor if regression else ExtraTreesClassifier)(100, random_state=0).fit(x, table.y)
    theirs = rival.predict(fresh) if regression else rival.predict_proba(fresh)[:, 0]
    ours = fit(ExtraTrees(members=100), table).predict(fresh)[:, -1, 0]
    assert np.corrcoef(ours, theirs)[0, 1] > 0.85
    assert ours.std() == pytest.approx(theirs.std(), rel=0.1)
