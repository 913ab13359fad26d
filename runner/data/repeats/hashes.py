"""Hashes of rows, by which equal rows are found in one sort."""

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.words import Words
from runner.data.matrix import map_blocks

Hashes = NDArray[np.uint64]


def row_hashes(x: Floats, part: slice) -> Hashes:
    """A sum over the cells, so that the hash of the other columns is a subtraction away."""
    positions = np.arange(x.shape[1])[part, None]

    def of_block(rows: slice) -> Hashes:
        sums: Hashes = cell_hashes(np.ascontiguousarray(x[rows, part].T), positions).sum(axis=0)  # long runs are quick
        return sums

    blocks = map_blocks(of_block, (len(x), len(positions)))
    hashes: Hashes = np.concatenate(blocks)
    return hashes


def text_hashes(words: Words, column: int) -> Floats:
    """For each row, a fraction that it shares with the rows that have the same words in this column."""
    entries = cell_hashes(words.count.astype(np.float64), words.word) * (words.column[words.word] == column)
    sums = np.diff(np.append(np.uint64(0), np.cumsum(entries))[words.first])
    fractions: Floats = sums / 2.0**64
    return fractions


def cell_hashes(cells: Floats, positions: Ints | int) -> Hashes:
    bits = cells.view(np.uint64)
    mixed = bits ^ (bits >> np.uint64(32))
    mixed += np.atleast_1d(positions).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(32)
    return mixed


def neighbours(hashes: Hashes) -> tuple[Ints, Ints]:
    """Pairs of rows that follow each other among those of one hash, and a very few whose hashes merely begin alike.

    Row numbers pass the sort in the low bits, which is several times quicker than sorting for their order.
    """
    low_bits = np.uint64(2 ** len(hashes).bit_length() - 1)
    ordered = hashes & ~low_bits
    ordered |= np.arange(len(hashes), dtype=np.uint32)
    ordered.sort()
    is_pair = ordered[1:] ^ ordered[:-1] <= low_bits
    ordered &= low_bits
    return ordered[:-1][is_pair].view(np.int64), ordered[1:][is_pair].view(np.int64)


def first_of_equal(hashes: Hashes) -> Ints:
    """For each row, the first row that has its hash."""
    may_repeat = np.zeros(len(hashes), np.bool_)
    may_repeat[np.concatenate(neighbours(hashes))] = True
    rows, firsts = np.flatnonzero(may_repeat), np.arange(len(hashes))
    _, first, inverse = np.unique(hashes[rows], return_index=True, return_inverse=True)
    firsts[rows] = rows[first][inverse]
    return firsts
