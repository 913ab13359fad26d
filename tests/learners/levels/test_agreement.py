import numpy as np
import pytest

from learners.levels.agreement import ExampleLevels
from learners.levels.scoring import score_columns
from learners.tree.levels.compiled_levels import CompiledLevels

GROUPS = {"none": None, "within levels": np.arange(240) // 2, "across levels": np.arange(240) % 7}
LEVEL = np.arange(240) // 6
any_groups = pytest.mark.parametrize("groups", GROUPS.values(), ids=GROUPS)


def sums_of(levels, values, is_joint):
    return levels.sums(levels.centred(values, is_joint))


def shifted_by_level(*sizes):
    rng = np.random.default_rng(0)
    return rng.normal(size=(240, len(sizes))) + sizes * rng.normal(size=(40, len(sizes)))[LEVEL]


@any_groups
@pytest.mark.parametrize("width", [1, 5])
def test_noise_passes_as_often_as_a_normal_score_would(groups, width):
    levels, noise = ExampleLevels(41, LEVEL, groups), np.random.default_rng(0).normal(size=(600, 240, width))
    assert 0.05 < np.mean([levels.agreement(values).score > 1.28 for values in noise]) < 0.14


@any_groups
def test_columns_scored_at_once_score_as_each_would_alone(groups):
    levels, values = ExampleLevels(41, LEVEL, groups), shifted_by_level(0, 0.5, 2)
    alone = [levels.agreement(column[:, None]).score for column in values.T]
    assert alone[0] < 2 < alone[1] < alone[2]
    np.testing.assert_allclose(score_columns([sums_of(levels, values, is_joint=False)])[0][0], alone)


@any_groups
@pytest.mark.parametrize("is_joint", [False, True])
@pytest.mark.parametrize("weights", [None, np.random.default_rng(0).lognormal(size=240)], ids=["even", "uneven"])
def test_compiled_columns_tested_at_once_score_as_each_would_alone(groups, is_joint, weights):
    values, columns = shifted_by_level(0, 0.5, 2), [(41, LEVEL), (14, LEVEL // 3), (90, LEVEL * 2)]
    together = score_columns([sums_of(CompiledLevels(*each, groups, weights), values, is_joint) for each in columns])
    alone = [score_columns([sums_of(ExampleLevels(*each, groups, weights), values, is_joint)]) for each in columns]
    np.testing.assert_allclose(together, np.concatenate(alone, axis=1))


def test_rounding_errors_are_no_agreement():
    """A tree that fits nearly every row leaves such residuals."""
    levels, rng = ExampleLevels(41, LEVEL, None), np.random.default_rng(0)
    for _ in range(50):
        values = 1e-17 * rng.normal(size=(40, 1))[LEVEL]
        assert levels.agreement(values).score == -np.inf
        values[[0, 6, 12], 0] = [0.3, 0.4, -0.7]
        assert levels.agreement(values).score == -np.inf


def test_effects_without_a_fold_are_those_of_the_other_examples():
    levels, values = ExampleLevels(41, LEVEL, None), shifted_by_level(1, 2)
    agreement, folds = levels.agreement(values), np.random.default_rng(0).integers(4, size=240)
    for fold, effects in enumerate(levels.effects(values, agreement, folds, n_folds=3)):
        is_used = (folds != fold) | (fold == 3)
        others = ExampleLevels(41, LEVEL[is_used], None)
        np.testing.assert_allclose(effects, others.effects(values[is_used], agreement)[0], atol=1e-12)
