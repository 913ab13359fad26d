"""Free text, as the words that each row holds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Words:
    """A sparse (rows, words) matrix of counts. Row i has the entries from `first[i]` to `first[i + 1]`.

    The spellings only name the codes of these rows: other rows, such as new ones, have other codes. A learner chooses
    its vocabulary from the rows of its own sample, and its model finds those words again by column and spelling.
    """

    first: Ints  # (rows + 1,), int64
    word: Ints  # (entries,), int32: rising within a row
    count: Ints  # (entries,), int32
    spellings: tuple[str, ...]  # (words,): sorted within each column, so that the order of the rows plays no part
    column: Ints  # (words,), int32 and rising: a position in `Schema.texts`

    def of_rows(self, rows: Ints) -> "Words":
        sizes = self.first[rows + 1] - self.first[rows]
        first = np.append(0, np.cumsum(sizes))
        entries = np.repeat(self.first[rows] - first[:-1], sizes) + np.arange(first[-1])
        return Words(first, self.word[entries], self.count[entries], self.spellings, self.column)


class Inputs(NamedTuple):
    """All that a model may know of some rows."""

    x: Floats  # (rows, columns); with only free text, there are no columns
    words: Words | None = None
