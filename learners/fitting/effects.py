"""Nominal columns as numbers: what each level adds to the target."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.cells import level_codes, row_hashes
from learners.core.schema import Schema
from learners.store.parts import Part, check_array, check_indices


@dataclass(frozen=True, eq=False)
class Effects(Part):
    """A rare level's effect is largely made of its own rows' targets, and a learner that saw those would rely on them.

    So training rows are recognised by their cells, and get effects that were learnt without them. No learner, ours or
    a user's, has to tell training from prediction.
    """

    kind: ClassVar[str] = "level_effects"

    columns: Ints
    of_level: tuple[Floats, ...]  # for each column, (levels + 1, width of one); the last line is for a missing cell
    hashes: NDArray[np.uint64]  # of the training rows to recognise, in rising order
    held_out: Floats  # (hashes, width)

    @property
    def width(self) -> int:
        return int(self.held_out.shape[1])

    @property
    def lowest(self) -> float:
        return float(min(values.min(initial=0) for values in (*self.of_level, self.held_out)))

    def apply(self, x: Floats) -> Floats:
        """(rows, width)"""
        values = np.hstack([self.of_level[at][level_codes(x[:, column])] for at, column in enumerate(self.columns)])
        if len(self.hashes):
            hashes = row_hashes(x)
            places = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
            is_known = self.hashes[places] == hashes
            values[is_known] = self.held_out[places[is_known]]
        return values

    def check(self, schema: Schema) -> None:
        check_indices("columns", self.columns, (len(self.of_level),), len(schema.columns))
        for column, of_level in zip(self.columns, self.of_level, strict=True):
            check_array("of_level", of_level, (len(schema.columns[column].levels or ()) + 1, None))
        check_array("hashes", self.hashes, (None,), np.uint64)
        check_array("held_out", self.held_out, (len(self.hashes), sum(each.shape[1] for each in self.of_level)))
