"""The private names of scikit-learn that bestk uses. pyproject.toml bounds its version for their sake."""

from typing import Any, NamedTuple

import numpy as np

from learners.core.arrays import Ints


class Nodes(NamedTuple):
    """One tree. All but `splits`, the nodes that are not leaves, have an entry for each node."""

    splits: Ints
    left: Ints
    right: Ints
    column: Ints
    has_sound_levels: bool = True  # whether each split by levels tests a nominal column, and has its set of levels


def trees_of(estimator: Any) -> list[Nodes]:
    """The trees of a decision tree or a histogram booster. Any other estimator has none of its own."""
    tree: Any = getattr(estimator, "tree_", None)
    if type(tree).__module__ == "sklearn.tree._tree":
        return [Nodes(np.flatnonzero(tree.children_left != -1), tree.children_left, tree.children_right, tree.feature)]
    return [_boosted(estimator, tree) for trees in vars(estimator).get("_predictors", ()) for tree in trees]


def _boosted(booster: Any, tree: Any) -> Nodes:
    nodes = tree.nodes
    splits = np.flatnonzero(nodes["is_leaf"] == 0)
    by_level = nodes[splits][nodes["is_categorical"][splits] != 0]
    is_nominal = np.isin(by_level["feature_idx"], np.flatnonzero(booster._bin_mapper.is_categorical_))
    has_levels = by_level["bitset_idx"] < len(tree.raw_left_cat_bitsets)
    return Nodes(splits, nodes["left"], nodes["right"], nodes["feature_idx"], bool((is_nominal & has_levels).all()))
