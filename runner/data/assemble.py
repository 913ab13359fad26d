"""From the values of a table's columns to a dataset."""

from dataclasses import replace

from learners.core.schema import Column, Schema
from learners.core.table import Table, make_table
from learners.core.target import Amount, Labels
from learners.core.words import Words
from runner.data.dataset import Dataset
from runner.data.matrix import stack
from runner.data.options import Options
from runner.data.reading import Reading
from runner.data.repeats import group_repeats
from runner.data.repeats.hashes import text_hashes
from runner.data.summary import summarise
from runner.data.types.words import words_of

LISTED_WARNINGS = 8


def assemble(reading: Reading, options: Options, name: str, source: str | None) -> Dataset:
    words, columns = words_of(list(reading.texts.values())), tuple(reading.predictors)
    written = _as_written(reading, words, options.positive)
    groups, repeat_notes = group_repeats(_with_one_outcome(written, reading), reading.groups, options.duplicates)
    is_as_written = columns == written.schema.columns
    x = written.x if is_as_written else stack(list(reading.predictors.values()), range(written.n_rows))
    schema = Schema(columns, written.schema.target, tuple(reading.texts))
    table = Table(schema, x, written.y, groups, reading.time, reading.weights, words)
    summary = summarise(
        table,
        name,
        source=source,
        ignored=reading.ignored,
        unlabelled_rows=reading.n_unlabelled,
        group=reading.roles.group,
        time=reading.roles.time,
        weight=reading.roles.weight,
        notes=[*reading.notes, *repeat_notes],
    )
    warnings = reading.warnings
    if (n_more := len(warnings) - LISTED_WARNINGS) > 1:
        warnings = [*warnings[:LISTED_WARNINGS], f"There are {n_more:,} more warnings about columns."]
    return Dataset(table, summary, tuple(warnings), reading.spelling, repeating_keys=reading.repeating_keys)


def _as_written(reading: Reading, words: Words | None, positive: str | None) -> Table:
    """One number for each cell that the user wrote: what orders the classes, and shows which rows are copies.

    A text stands in as a fine measurement, which rows likewise share only as copies. A date's parts add nothing to it.
    """
    cells = {column: values for column, values in reading.predictors.items() if not column.date_part}
    if words is not None:
        cells |= {Column(name): text_hashes(words, position) for position, name in enumerate(reading.texts)}
    cells, target = cells or reading.predictors, reading.target
    x = stack(list(cells.values()), range(len(target.y)))
    return make_table(x, target.y, list(cells), target.described(positive))


def _with_one_outcome(table: Table, reading: Reading) -> Table:
    """One number stands for all of a row's labels."""
    if not isinstance(table.schema.target, Labels):
        return table
    return Table(replace(table.schema, target=Amount(reading.target.name)), table.x, reading.target.values)
