"""Hashes of the training rows, by which a test finds copies of them.

Whoever can guess a row can confirm it from its hash. So these stay in the run's folder, and are no part of the model.
"""

import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags
from learners.core.cells import row_hashes, scrambled
from learners.core.table import Table
from learners.core.words import Inputs, Words

Hashes = NDArray[np.uint64]

# Hashes are cut down until they lie this far apart on average. Then the step from one to the next fits in four bytes,
# and a new row is taken for a copy once in this many times.
MEAN_STEP = 2**27


@dataclass(frozen=True, eq=False)
class TrainingHashes:
    ordered: Hashes  # one for each row

    @classmethod
    def of(cls, table: Table) -> "TrainingHashes":
        hashes = hashes_of_rows(Inputs(table.x, table.words), table.y)
        return cls(np.sort(hashes % np.uint64(MEAN_STEP * table.n_rows)))

    @property
    def repeated_share(self) -> float:
        """Of the rows that equal another. By Good and Turing's argument, a new row is as likely to equal one."""
        is_as_next = self.ordered[1:] == self.ordered[:-1]
        return float(np.mean(np.append(is_as_next, False) | np.append(False, is_as_next)))

    def hold(self, hashes: Hashes) -> Flags:
        hashes = hashes % np.uint64(MEAN_STEP * len(self.ordered))
        are_held: Flags = self.ordered.take(self.ordered.searchsorted(hashes), mode="clip") == hashes
        return are_held

    def save(self, path: Path, digest: str) -> None:
        steps = np.diff(self.ordered, prepend=np.uint64(0))
        np.savez(path, steps=steps.astype(np.min_scalar_type(steps.max())), digest=digest)

    @classmethod
    def load(cls, path: Path, digest: str) -> "TrainingHashes | None":
        """None unless the file is whole, and is of the table with this digest."""
        try:
            with np.load(path, allow_pickle=False) as stored:
                return cls(stored["steps"].cumsum(dtype=np.uint64)) if stored["digest"] == digest else None
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return None


def are_beyond_chance(n_copies: int, expected: float) -> bool:
    """Few columns with few values make equal rows that are no copies."""
    return n_copies > 1.1 * expected + 3 * math.sqrt(expected)  # a tenth for the error in `expected` itself


def hashes_of_rows(inputs: Inputs, y: NDArray[Any]) -> Hashes:
    """Of the target and of all that the model reads."""
    hashes = row_hashes(inputs.x) + scrambled(row_hashes(y.reshape(len(y), -1).astype(np.float64)))
    if words := inputs.words:
        entries = scrambled(hashes_of_words(words) + (words.count.astype(np.uint64) << np.uint64(48)))
        hashes += np.diff(np.append(np.uint64(0), entries.cumsum())[words.first])
    return hashes


def hashes_of_words(words: Words) -> Hashes:
    """For each entry, from its column and its spelling, since its code is another in every table."""
    used = np.flatnonzero(np.bincount(words.word))
    by_code = words.column.astype(np.uint64) << np.uint64(32)
    by_code[used] += hashes_of_texts([words.spellings[code] for code in used.tolist()])
    return scrambled(by_code)[words.word]


def hashes_of_texts(texts: list[str]) -> Hashes:
    return np.array([zlib.crc32(text.encode()) for text in texts], np.uint64)
