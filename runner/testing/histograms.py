"""How the values of each column are distributed, in a few bins that training fixes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.cells import level_codes, scrambled
from learners.core.schema import Schema
from learners.core.table import Table
from learners.core.target import Amount
from learners.core.words import Inputs, Words
from runner.testing.even_bins import FEWEST_ROWS_IN_BIN, even_bins
from runner.testing.fields import Aspect, Histogram
from runner.testing.hashes import hashes_of_words

MOST_CATEGORIES, WORD_BINS = 20, 20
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
    places, cells = _cells(schema, inputs, y)
    are_ordered = [_is_ordered(schema, *place) for place in places]
    ordered_bins, histograms = even_bins(cells, np.flatnonzero(are_ordered)), list[Histogram]()
    for (aspect, position), own, is_ordered in zip(places, cells, are_ordered, strict=True):
        edges = codes = None
        if is_ordered:
            edges, counts = next(ordered_bins)
        else:
            codes = _commonest(own)
            counts = _counts(None, codes, own).tolist()
        histograms.append({"aspect": aspect, "position": position, "edges": edges, "codes": codes, "counts": counts})
    return histograms


def counts_in(histograms: list[Histogram], schema: Schema, inputs: Inputs, y: NDArray[Any]) -> list[Ints]:
    """Of other rows, in the same bins."""
    pairs = zip(histograms, _cells(schema, inputs, y)[1], strict=True)
    return [_counts(histogram["edges"], histogram["codes"] or [], cells) for histogram, cells in pairs]


def _cells(schema: Schema, inputs: Inputs, y: NDArray[Any]) -> tuple[list[Place], Floats]:
    """What is counted, and (places, rows)."""
    of_texts = dict(_cells_of_texts(inputs.words, len(schema.texts))) if inputs.words else {}
    targets = y.reshape(len(y), -1).T
    places: list[Place] = [("value", position) for position in range(inputs.x.shape[1])]
    places += [*of_texts, *(("target", position) for position in range(len(targets)))]
    cells = np.empty((len(places), len(y)))
    return places, np.concatenate([inputs.x.T, *(each[None] for each in of_texts.values()), targets], out=cells)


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


def _commonest(cells: Floats) -> list[int]:
    counts = np.bincount(level_codes(cells) + 1)[1:]
    commonest = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]
    return sorted(commonest[counts[commonest] >= FEWEST_ROWS_IN_BIN].tolist())


def _counts(edges: list[float] | None, codes: list[int], cells: Floats) -> Ints:
    known = cells[~np.isnan(cells)]
    if edges is not None:
        counts = np.bincount(np.searchsorted(edges, known), minlength=len(edges) + 1)
    else:
        own = np.bincount(known.astype(np.intp), minlength=max(codes, default=0) + 1)[codes]
        counts = np.append(own, len(known) - own.sum())
    return np.append(counts, len(cells) - len(known))
