"""scikit-learn walks its trees without checking bounds, and skops checks only types. This checks the indices."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from learners.scikit.internals import Nodes, trees_of


def check_trees(estimator: Any) -> None:
    """Raise ValueError unless every tree inside the estimator keeps to its own nodes and columns."""
    for part in _parts(estimator, set()):
        if not all(_is_sound(tree, part.n_features_in_) for tree in trees_of(part)):
            raise ValueError("a tree points outside its own arrays")


def _is_sound(tree: Nodes, n_columns: int) -> bool:
    children, tested = np.stack([tree.left[tree.splits], tree.right[tree.splits]]), tree.column[tree.splits]
    is_outside = (children <= tree.splits) | (children >= len(tree.left)) | (tested < 0) | (tested >= n_columns)
    return len(tree.left) > 0 and tree.has_sound_levels and not is_outside.any()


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
