"""A sample as every tree learner grows on it: without nominal columns of noise, and with many levels as ranks."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import ModelPath
from learners.core.sample import Sample
from learners.levels.columns import TRUSTED_LEVELS, judged_levels, levels_present
from learners.levels.examples import Examples
from learners.tree.growing.columns import Columns, prepare_columns, with_ranks_for
from learners.tree.growing.grow import Grower, GrownTree
from learners.tree.growing.state import Rules
from learners.tree.growing.weights import Weights, weights_of
from learners.tree.levels.judging import Judge
from learners.tree.levels.model import LevelOrder, RankedPath, schema_with_ranks, with_ranks

MOST_RANKS = 256
HEAVIEST_MEAN = 1e9  # so that a total weight fits an integer


@dataclass(frozen=True, eq=False)
class Training:
    sample: Sample  # its table ends with a column of ranks for each of `orders`
    columns: Columns
    orders: tuple[LevelOrder, ...] = ()

    @classmethod
    def of(cls, sample: Sample) -> "Training":
        sample = _in_rows(sample)
        columns = sample.table.shared(prepare_columns)
        judged = {column: n_levels for column, n_levels in levels_present(sample).items() if n_levels > TRUSTED_LEVELS}
        if not judged:
            return cls(sample, columns)
        examples = Examples.of(sample, max(judged.values()))
        judge = Judge(examples, judged)
        replaced = [column for column in judged if not judge.keeps_as_it_is(column)]
        if not replaced:
            return cls(sample, columns)

        table = examples.sample.table
        orderings = [(column, _ranks(effects)) for column in replaced for effects in judge.effects(column)]
        ranks = np.empty((table.n_rows, len(orderings)), np.uint16)
        for place, (column, by_fold) in enumerate(orderings):
            ranks[:, place] = by_fold.take(judge.folds * by_fold.shape[1] + table.shared(judged_levels)[column])
        columns = with_ranks_for(table.shared(prepare_columns), replaced, ranks)
        orders = tuple(LevelOrder(column, by_fold[-1].copy()) for column, by_fold in orderings)
        if orders:
            table = replace(table, schema=schema_with_ranks(table.schema, orders), x=np.hstack([table.x, ranks]))
        return cls(Sample(table, examples.sample.counts), columns, orders)

    @property
    def n_rows(self) -> int:
        """By weight."""
        return round(float(weights_of(self.sample).sum()))

    def grow(self, weights: Weights, rules: Rules, seed: int = 0) -> GrownTree:
        return self._grower.grow(weights, rules, seed)

    @cached_property
    def _grower(self) -> Grower:
        return Grower(self.sample.table, self.columns)

    def with_final_ranks(self) -> Sample:
        """The sample as a finished model sees it: each level has one rank, that from all its rows."""
        table = self.sample.table
        own_cells = table.x[:, : table.x.shape[1] - len(self.orders)]
        return Sample(replace(table, x=with_ranks(own_cells, self.orders)), self.sample.counts)

    def for_new_rows(self, path: ModelPath) -> ModelPath:
        """A path grown here, as one that takes rows with the table's own columns."""
        return RankedPath(path.grid, self.orders, path) if self.orders else path


def _in_rows(sample: Sample) -> Sample:
    """Leaf sizes, smoothing and C4.5's bounds are stated in rows. Weights that average under 1 are only proportions."""
    if sample.table.weights is None:
        return sample
    mean = sample.weights.sum() / sample.size
    scale = min(max(mean, 1), HEAVIEST_MEAN) / mean
    return sample if scale == 1 else sample.weighted(sample.table.weights * scale)


def _ranks(effects: Floats) -> Ints:
    """(FOLDS + 1, levels + 1): for each effect, the rank of the nearest among those from all rows.

    An effect that leaves out a row's fold falls as that row's target rises. Were it kept to the last digit, a tree
    could tell the level from its size and the target from its digits.
    """
    values = np.unique(effects[-1])
    bounds = (values[1:] + values[:-1]) / 2
    if len(bounds) >= MOST_RANKS:
        bounds = bounds[np.linspace(0, len(bounds) - 1, MOST_RANKS - 1).round().astype(np.intp)]
    return np.searchsorted(bounds, effects).astype(np.int32)
