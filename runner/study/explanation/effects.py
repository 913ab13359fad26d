"""How the answer follows one column: its partial dependence, read from the swaps that were made anyway.

A swap moves a row from its own value to its donor's. The effects of the values are those whose differences best fit
the changes in the answers, which is exact where the column's effect adds to the others'.
"""

from typing import Literal, NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.table import Table
from learners.core.target import Amount
from runner.study.explanation.fields import Effect

MOST_POINTS, MOST_LEVELS, MOST_WORDS = 10, 12, 8
ROWS_FOR_A_POINT, FEWEST_ROWS = 12, 3
RIDGE = 1e-3  # of a row's weight: only so that the effects, which differences alone cannot fix, have one solution


class Swaps(NamedTuple):
    """An entry for each swap of one column."""

    rows: Ints
    donors: Ints
    weights: Floats  # with a mean of 1
    changes: Floats  # (swaps, n_outputs)


class _Values(NamedTuple):
    kind: Literal["number", "date", "level", "word"]
    shown: list[float | str | None]
    held: Floats  # (rows and then donors, values): 1 where a row has the value. A last column may be for all others


def effect(table: Table, column: int, swaps: Swaps, means: Floats, positive: int | None) -> Effect | None:
    """Of the `positive` class, or else of the output that the column moves most. None with nothing to compare."""
    output = int(np.argmax(swaps.weights @ np.abs(swaps.changes))) if positive is None else positive
    changes, both = swaps.changes[:, output], np.append(swaps.rows, swaps.donors)
    is_text = column >= len(table.schema.columns)
    kind, shown, held = _words(table, column, both, changes) if is_text else _cells(table, column, both)
    if len(shown) < 2 - is_text:
        return None
    own, given = held[: len(changes)], held[len(changes) :]
    moves = given - own
    weighted = moves.T * swaps.weights
    effects = np.linalg.solve(weighted @ moves + RIDGE * np.eye(len(weighted)), weighted @ changes)
    shares = swaps.weights @ own / len(own)
    # A row has one value of a column, but any number of words.
    answers = means[output] + (effects * (1 - shares) if is_text else effects - shares @ effects)
    target = table.schema.target
    is_amount = isinstance(target, Amount)
    return {
        "column": table.schema.names[column],
        "kind": kind,
        "label": None if is_amount else str(target.labels[output]),
        "values": shown,
        "answers": (answers if is_amount else answers.clip(0, 1))[: len(shown)].tolist(),
        "mean": float(means[output]),
    }


def _cells(table: Table, position: int, rows: Ints) -> _Values:
    column, cells = table.schema.columns[position], table.x[rows, position]
    is_known = ~np.isnan(cells)
    shown: list[float | str | None]
    if column.levels is None:
        known = np.sort(cells[is_known])
        n_points = int(np.clip(len(known) // (2 * ROWS_FOR_A_POINT), 2, MOST_POINTS))
        starts = np.unique(known)
        if len(starts) > MOST_POINTS:
            starts = np.unique(known[np.arange(n_points) * len(known) // n_points])
        edges = np.append(np.searchsorted(known, starts), len(known))
        shown = known[(edges[:-1] + edges[1:]) // 2].tolist()
        codes = np.searchsorted(starts, cells, side="right") - 1
    else:
        level = np.where(is_known, cells, 0).astype(np.intp)
        counts = np.bincount(level[is_known], minlength=1)
        commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
        kept = np.sort(commonest[counts[commonest] >= FEWEST_ROWS])
        shown = [column.levels[code] for code in kept]
        code_of_level = np.full(len(counts), -1)
        code_of_level[kept] = np.arange(len(kept))
        codes = code_of_level[level]
    has_gaps = np.count_nonzero(~is_known) >= FEWEST_ROWS
    codes = np.where(is_known, codes, len(shown) if has_gaps else -1)
    shown += [None] * int(has_gaps)
    held = np.eye(len(shown) + 1)[codes]
    return _Values("level" if column.is_nominal else "date" if column.is_date else "number", shown, held)


def _words(table: Table, position: int, rows: Ints, changes: Floats) -> _Values:
    """Those whose coming and going accounts for the most change."""
    assert table.words
    words = table.words.of_rows(rows)
    row = np.repeat(np.arange(len(rows)), np.diff(words.first))
    counts = np.bincount(words.word, minlength=len(words.spellings))
    sums = np.bincount(words.word, np.append(-changes, changes)[row], len(counts))
    is_eligible = (words.column == position - len(table.schema.columns)) & (counts >= FEWEST_ROWS)
    merit = is_eligible * sums**2 / np.maximum(counts, 1)
    kept = [word for word in np.argsort(-merit, kind="stable")[:MOST_WORDS].tolist() if merit[word] > 0]
    held = np.zeros((len(rows), len(kept)))
    for place, word in enumerate(kept):
        held[row[words.word == word], place] = 1
    return _Values("word", [words.spellings[word] for word in kept], held)
