"""How the values of each column are distributed, in a few bins that training fixes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.cells import scrambled
from learners.core.schema import Schema
from learners.core.table import Table
from learners.core.target import Amount
from learners.core.words import Inputs, Words
from runner.testing.fields import Aspect, Histogram
from runner.testing.hashes import hashes_of_words

MOST_BINS, MOST_CATEGORIES, WORD_BINS = 10, 20, 20
# No bin is made for a handful of rows: that would tell of them, and chance would swamp its count.
FEWEST_ROWS_IN_BIN = 10
MOST_ROWS, MOST_CELLS, FEWEST_ROWS = 20_000, 500_000, 500

Place = tuple[Aspect, int]


def counted_rows(table: Table) -> Ints:
    """All the rows, or enough of them to show any shift that matters."""
    most = min(max(MOST_CELLS // len(table.schema.names), FEWEST_ROWS), MOST_ROWS, table.n_rows)
    return np.sort(np.random.default_rng(0).choice(table.n_rows, most, replace=False, shuffle=False))


def rows_per_unit(groups: NDArray[Any]) -> float:
    """The size of the group that the average row is in."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes @ sizes / len(groups))


def histograms_of(schema: Schema, inputs: Inputs, y: NDArray[Any]) -> list[Histogram]:
    histograms = []
    for (aspect, position), cells in _cells(schema, inputs, y):
        known = cells[~np.isnan(cells)]
        is_ordered = _is_ordered(schema, aspect, position)
        histogram: Histogram = {
            "aspect": aspect,
            "position": position,
            "edges": _edges(known) if is_ordered else None,
            "codes": None if is_ordered else _commonest(known),
            "counts": [],
        }
        histograms.append(histogram | {"counts": _counts(histogram, cells).tolist()})
    return histograms


def counts_in(histograms: list[Histogram], schema: Schema, inputs: Inputs, y: NDArray[Any]) -> list[Ints]:
    """Of other rows, in the same bins."""
    pairs = zip(histograms, _cells(schema, inputs, y), strict=True)
    return [_counts(histogram, cells) for histogram, (_, cells) in pairs]


def _cells(schema: Schema, inputs: Inputs, y: NDArray[Any]) -> Iterator[tuple[Place, Floats]]:
    for position, cells in enumerate(np.ascontiguousarray(inputs.x.T)):
        yield ("value", position), cells
    if inputs.words:
        yield from _cells_of_texts(inputs.words, len(schema.texts))
    for position, cells in enumerate(y.reshape(len(y), -1).T):
        yield ("target", position), cells.astype(np.float64)


def _cells_of_texts(words: Words, n_texts: int) -> Iterator[tuple[Place, Floats]]:
    """One word is drawn from each cell, since a test needs independent counts. Its hash gives its bin."""
    n_rows, hashes = len(words.first) - 1, hashes_of_words(words)
    row_of_entry = np.repeat(np.arange(n_rows), np.diff(words.first))
    for position in range(n_texts):
        is_own = words.column[words.word] == position
        rows, own = row_of_entry[is_own], hashes[is_own]
        lengths = np.bincount(rows, words.count[is_own], n_rows)
        yield ("length", position), np.where(lengths > 0, lengths, np.nan)
        # The draw depends on the cell's words alone, and so not on the order of the rows.
        sums, highest, bins = np.zeros(n_rows, np.uint64), np.zeros(n_rows, np.uint64), np.full(n_rows, np.nan)
        np.add.at(sums, rows, own)
        lots = scrambled(own ^ sums[rows])
        np.maximum.at(highest, rows, lots)
        is_drawn = lots == highest[rows]
        bins[rows[is_drawn]] = own[is_drawn] % np.uint64(WORD_BINS)
        yield ("words", position), bins


def _is_ordered(schema: Schema, aspect: Aspect, position: int) -> bool:
    if aspect == "target":
        return isinstance(schema.target, Amount)
    return aspect == "length" or (aspect == "value" and not schema.columns[position].is_nominal)


def _edges(values: Floats) -> list[float]:
    """Each lies in a gap between two values, the nearest to a quantile. So a value that is common gets its own bin."""
    values, n_bins = np.sort(values), min(len(values) // FEWEST_ROWS_IN_BIN, MOST_BINS)
    gaps = np.flatnonzero(values[1:] > values[:-1]) + 1
    gaps = gaps[(gaps >= FEWEST_ROWS_IN_BIN) & (gaps <= len(values) - FEWEST_ROWS_IN_BIN)]
    if not len(gaps):
        # A column that hardly varied may yet have moved, to either side.
        middle = values[len(values) // 2 :][:1]
        is_usual = np.count_nonzero(values == middle) >= FEWEST_ROWS_IN_BIN
        return [float(np.nextafter(middle[0], -np.inf)), float(middle[0])] if is_usual else []
    wanted = np.arange(1, n_bins) * len(values) / n_bins
    gaps = np.unique(gaps[((gaps[1:] + gaps[:-1]) / 2).searchsorted(wanted)])
    return [_between(*pair) for pair in zip(values[gaps - 1].tolist(), values[gaps].tolist(), strict=True)]


def _between(lower: float, upper: float) -> float:
    """A number of few digits, which is short to store and is no row's own value."""
    middle = lower / 2 + upper / 2
    return next((short for digits in (3, 5, 8) if lower < (short := float(f"{middle:.{digits}g}")) < upper), middle)


def _commonest(codes: Floats) -> list[int]:
    counts = np.bincount(codes.astype(np.intp))
    commonest = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]
    return sorted(commonest[counts[commonest] >= FEWEST_ROWS_IN_BIN].tolist())


def _counts(histogram: Histogram, cells: Floats) -> Ints:
    known = cells[~np.isnan(cells)]
    if (edges := histogram["edges"]) is not None:
        counts = np.bincount(np.searchsorted(edges, known), minlength=len(edges) + 1)
    else:
        codes = histogram["codes"] or []
        own = np.bincount(known.astype(np.intp), minlength=max(codes, default=0) + 1)[codes]
        counts = np.append(own, len(known) - own.sum())
    return np.append(counts, len(cells) - len(known))
