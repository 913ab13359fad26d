"""Many small trees in a few arrays."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from learners.store.parts import Part, check_array, check_indices

LEVEL_WORDS = 4  # of 32 bits, for an encoding's 101 slots


@dataclass(frozen=True, eq=False)
class Trees(Part):
    """Splits and leaves are numbered apart, tree after tree. A reference to leaf i is ~i, which is negative."""

    kind: ClassVar[str] = "boosted_trees"

    roots: Ints  # (trees,)
    column: Ints  # (splits,), as are the next three
    threshold: Floats  # a cell above it goes right
    missing_go_right: Flags
    level_set: Ints  # a line of `left_levels`; -1 for a numeric column
    left_levels: NDArray[np.uint32]  # (sets, LEVEL_WORDS): a bit for each level
    children: Ints  # (splits, 2)
    gain: Floats  # (splits,)
    values: Floats  # (leaves,)

    def first(self, n_trees: int) -> "Trees":
        later = self.roots[n_trees:]
        n_splits = int(later[later >= 0].min(initial=len(self.column)))
        kept, n_leaves = slice(n_splits), n_splits + min(n_trees, len(self.roots))
        return Trees(
            self.roots[:n_trees],
            self.column[kept],
            self.threshold[kept],
            self.missing_go_right[kept],
            self.level_set[kept],
            self.left_levels[: self.level_set[kept].max(initial=-1) + 1],
            self.children[kept],
            self.gain[kept],
            self.values[:n_leaves],
        )

    def check(self, n_columns: int) -> None:
        check_indices("column", self.column, (None,), n_columns)
        shape = self.column.shape
        for name, dtype in {"threshold": np.float64, "gain": np.float64, "missing_go_right": np.bool_}.items():
            check_array(name, getattr(self, name), shape, dtype)
        check_array("left_levels", self.left_levels, (None, LEVEL_WORDS), np.uint32)
        check_indices("level_set", self.level_set + 1, shape, len(self.left_levels) + 1)
        check_array("values", self.values, (None,))
        n_leaves, n_nodes = len(self.values), len(self.values) + len(self.column)
        check_indices("roots", self.roots + n_leaves, (None,), n_nodes)
        check_indices("children", self.children + n_leaves, (*shape, 2), n_nodes)
        if ((self.children >= 0) & (self.children <= np.arange(len(self.column))[:, None])).any():
            raise ValueError("a tree leads back to itself")
