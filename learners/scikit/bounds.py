"""scikit-learn walks its trees without checking bounds, and skops checks only types. This checks the indices."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from learners.core.arrays import Ints


def check_trees(estimator: Any) -> None:
    """Raise ValueError unless every tree inside the estimator keeps to its own nodes and columns."""
    for part in _parts(estimator, set()):
        if type(tree := getattr(part, "tree_", None)).__module__ == "sklearn.tree._tree":
            splits = np.flatnonzero(tree.children_left != -1)  # type: ignore[union-attr]
            arrays = tree.children_left, tree.children_right, tree.feature  # type: ignore[union-attr]
            _check_splits(splits, *arrays, part.n_features_in_)
        for tree in (tree for trees in vars(part).get("_predictors", ()) for tree in trees):
            nodes = tree.nodes
            splits = np.flatnonzero(nodes["is_leaf"] == 0)
            _check_splits(splits, nodes["left"], nodes["right"], nodes["feature_idx"], part.n_features_in_)
            by_level = nodes[splits][nodes["is_categorical"][splits] != 0]
            is_nominal = part._bin_mapper.is_categorical_[by_level["feature_idx"]]
            if not (is_nominal.all() and (by_level["bitset_idx"] < len(tree.raw_left_cat_bitsets)).all()):
                raise ValueError("a tree's nominal splits do not fit the columns")


def _check_splits(splits: Ints, left: Ints, right: Ints, columns: Ints, n_columns: int) -> None:
    children, tested = np.stack([left[splits], right[splits]]), columns[splits]
    if not len(left) or ((children <= splits) | (children >= len(left)) | (tested < 0) | (tested >= n_columns)).any():
        raise ValueError("a tree points outside its own arrays")


def _parts(value: Any, visited: set[int]) -> Iterator[Any]:
    """The estimator and those within it, at any depth."""
    if id(value) in visited:
        return
    visited.add(id(value))
    if isinstance(value, list | tuple):
        inside = list(value)
    elif isinstance(value, dict):
        inside = list(value.values())
    elif isinstance(value, np.ndarray) and value.dtype == object:
        inside = list(value.flat)
    elif hasattr(value, "fit") and not isinstance(value, type):
        yield value
        inside = list(vars(value).values())
    else:
        return
    for item in inside:
        yield from _parts(item, visited)
