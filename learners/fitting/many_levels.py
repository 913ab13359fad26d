"""How the learners that encode columns apply the principle of `learners.levels`.

A column whose levels do not agree is left out. If a few levels clearly do, they keep their indicators. Otherwise the
levels become their effects on the target.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats
from learners.core.cells import row_hashes
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.table import Table
from learners.fitting.additive import FARTHEST_SCORE, MOST_FITTED_EXAMPLES, AdditiveFit, Prepare, terms_of
from learners.fitting.effects import Effects
from learners.levels.agreement import ExampleLevels
from learners.levels.columns import columns_of_many_levels, levels_present
from learners.levels.examples import Examples
from learners.levels.responses import Responses, n_responses, narrowed

# Fewer examples could not show that a column of few levels matters, even if it did.
FEWEST_EXAMPLES = 30
# Indicators of noise do much harm, so they need a score that noise reaches once in 300 times.
CONVINCING_SCORE = 2.7
# With this many other observations, a row's own target is too small a part of its level's effect to mislead.
AMPLE_SUPPORT = 20
FOLDS = 10
# Predictors met more often than this are no mark of a training row. A bootstrap draws one row in 12,000 more often.
MOST_COPIES = 6

# These bound the cost.
MOST_OUTPUTS = 32
MOST_PARTNERS = 32
MOST_PARTNERED_OUTPUTS = 4


class Judgement(NamedTuple):
    indicated: dict[int, Flags]  # for each judged column, the levels that may have an indicator
    effects: Effects | None


def effect_width(schema: Schema) -> int:
    """The numbers that stand for one column of many levels."""
    return n_responses(schema, MOST_OUTPUTS)


def judge(sample: Sample, columns: Sequence[int], others: Prepare, n_others: int) -> Judgement:
    """`others` turns rows of the table into finite numbers, for the `n_others` columns that are not judged."""
    examples = Examples.of(sample, max(levels_present(sample).values()))
    table = examples.sample.table
    levels = {column: examples.levels(column, examples.rows) for column in columns}
    targets = Responses.of(table, examples.rows, MOST_OUTPUTS)(examples.rows)
    targets -= targets.mean(axis=0)
    many = columns_of_many_levels(table.schema)
    few = [column for column in columns if column not in many]

    # First test: the target itself. It settles most columns of few levels at little cost.
    scores = {column: levels[column].agreement(targets).score for column in columns}
    kept = {column for column in few if scores[column] > CONVINCING_SCORE or len(examples) < FEWEST_EXAMPLES}
    if len(kept) == len(columns):
        return Judgement({}, None)

    # Second test: what the other columns leave unexplained.
    strongest_first = {column: levels[column] for column in sorted(columns, key=lambda column: -scores[column])}
    fit = AdditiveFit.of(strongest_first, targets, terms_of(table.x, examples, others, targets))
    kept |= {column for column in few if fit.agreements[column].score > CONVINCING_SCORE}

    # Third test: whether the other columns act differently in different levels, which only indicators can tell.
    ample = {column: levels[column].support[:-1] >= AMPLE_SUPPORT for column in columns}
    doubtful = [column for column in columns if column not in kept and (column in few or ample[column].any())]
    kept |= _interacting(doubtful, few, levels, others(table.x[examples.rows[:MOST_FITTED_EXAMPLES]]), fit.residuals)

    indicated = {column: (ample[column] | (column in few)) & (column in kept) for column in columns}
    as_effects = sorted(set(fit.columns) - (kept - many))
    effects = _effects(fit, as_effects, examples, n_others + len(kept - many)) if as_effects else None
    return Judgement(indicated, effects)


def _interacting(
    columns: list[int], few: list[int], levels: dict[int, ExampleLevels], others: Floats, residuals: Floats
) -> set[int]:
    """The columns whose levels agree on the residuals times the other columns, in as many examples as `others` has."""
    head, found = slice(len(others)), set()
    residuals = narrowed(residuals[head], MOST_PARTNERED_OUTPUTS)
    indicators = {column: np.eye(levels[column].n_levels)[levels[column].of_example[head]] for column in few}
    for column in columns:
        partners = np.hstack(
            [np.clip(others, -FARTHEST_SCORE, FARTHEST_SCORE), *(indicators[other] for other in few if other != column)]
        )
        partners = narrowed(partners - partners.mean(axis=0), MOST_PARTNERS)
        products = (partners[:, :, None] * residuals[:, None]).reshape(len(partners), -1)
        if products.size and levels[column].part(head).agreement(products).score > CONVINCING_SCORE:
            found.add(column)
    return found


def _effects(fit: AdditiveFit, columns: list[int], examples: Examples, n_others: int) -> Effects:
    """Rows of a rare level get effects learnt without their fold.

    Rows of an ample level must not: beside its indicator, their differences would give their folds' targets away.
    """
    of_rows = examples.sample.table.shared(_hashes)
    hashes, cells, copies = np.unique(of_rows[examples.rows], return_inverse=True, return_counts=True)
    # A row is recognised by its predictors, so those decide its fold; and nothing is if new rows may well have them.
    is_common = (copies[cells] > MOST_COPIES) | examples.predictors_coincide
    folds = np.where(is_common, -1, cells % FOLDS) if examples.groups is None else examples.folds(FOLDS)[examples.rows]

    whole = fit.effects(np.ones(len(examples), np.bool_))
    values = {column: whole[column][fit.levels[column].of_example] for column in columns}
    is_rare = {
        column: (fit.levels[column].support < AMPLE_SUPPORT)[fit.levels[column].of_example] & ~is_common
        for column in columns
    }
    is_recognised = np.any(list(is_rare.values()), axis=0)
    for fold in np.unique(folds[is_recognised]):
        without = fit.effects(folds != fold)
        for column in columns:
            is_held = is_rare[column] & (folds == fold)
            values[column][is_held] = without[column][fit.levels[column].of_example[is_held]]

    # In a distance or a penalty, each column weighs as much as it explains, where an average column weighs 1.
    scale = np.sqrt((n_others + len(columns)) / fit.explained)
    recognised, firsts = np.unique(cells[is_recognised], return_index=True)
    held_out = np.hstack(list(values.values()))[is_recognised][firsts]
    of_level = tuple(scale * whole[column] for column in columns)
    return Effects(np.array(columns, np.int32), of_level, hashes[recognised], scale * held_out)


def _hashes(table: Table) -> NDArray[np.uint64]:
    return row_hashes(table.x)
