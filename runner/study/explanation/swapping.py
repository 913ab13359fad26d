"""A model's outputs for some rows, as they are and with one column at a time taken from other rows."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import slices
from learners.core.contract import ModelPath
from learners.core.table import Table
from learners.core.words import Inputs, Words
from runner.study.search.work import Fit

CELLS_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class Swapping:
    source: Fit | ModelPath
    position: int  # of k
    rows: Ints
    donors: Ints  # (repeats, rows)
    columns: Ints  # positions in `Schema.names`

    def run(self, table: Table) -> Floats:
        """(1 + columns x repeats, rows, n_outputs): first the rows as they are."""
        path = self.source.run(table).path if isinstance(self.source, Fit) else self.source
        swaps = [(-1, self.rows), *((column, donors) for column in self.columns.tolist() for donors in self.donors)]
        batches = slices(len(swaps), len(self.rows) * len(table.schema.names), CELLS_AT_ONCE)
        outputs = [path.predict_at(self.position, self._inputs(table, swaps[batch])) for batch in batches]
        return np.concatenate(outputs).reshape(len(swaps), len(self.rows), -1)

    def _inputs(self, table: Table, swaps: list[tuple[int, Ints]]) -> Inputs:
        n_rows, n_columns = len(self.rows), len(table.schema.columns)
        x = np.tile(table.x[self.rows], (len(swaps), 1))
        for place, (column, donors) in enumerate(swaps):
            if 0 <= column < n_columns:
                x[place * n_rows : (place + 1) * n_rows, column] = table.x[donors, column]
        if table.words is None:
            return Inputs(x)
        texts = np.repeat([column - n_columns for column, _ in swaps], n_rows)
        donors = np.concatenate([donors for _, donors in swaps])
        return Inputs(x, with_texts_of(table.words, np.tile(self.rows, len(swaps)), donors, texts))


def with_texts_of(words: Words, rows: Ints, donors: Ints, texts: Ints) -> Words:
    """The words of `rows`, where each takes one column of text from its donor; none if that is negative."""
    n_texts = int(words.column.max(initial=0)) + 1
    # Each row is put together from a run of entries for each column of text, so its words stay in rising order.
    sources = np.where(texts[:, None] == np.arange(n_texts), donors[:, None], rows[:, None])
    runs = words.of_rows(sources.ravel())
    if n_texts == 1:
        return runs
    run_of_entry = np.repeat(np.arange(sources.size), np.diff(runs.first))
    is_kept = words.column[runs.word] == run_of_entry % n_texts
    first = np.append(0, np.cumsum(is_kept))[runs.first[::n_texts]]
    return Words(first, runs.word[is_kept], runs.count[is_kept], words.spellings, words.column)
