"""From a raw table to a dataset, in two steps, so that a large file's text can be freed before its matrix is made."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.schema import Column
from learners.core.table import Table, make_table
from learners.core.target import Amount, Labels
from runner.data.checks.class_codes import are_class_codes
from runner.data.checks.identifiers import COUNT, SORTS_TARGET, is_key_name
from runner.data.checks.sentinels import sentinel_warnings
from runner.data.dataset import Dataset
from runner.data.matrix import map_threaded, stack
from runner.data.options import Options
from runner.data.phrases import counted, listing
from runner.data.raw_table import Header, RawTable
from runner.data.repeats import group_repeats
from runner.data.roles.labels import read_labels
from runner.data.roles.named import Roles, read_groups, read_time
from runner.data.roles.predictors import COPY, EMPTY, ONE_CLASS, InputColumn, Predictors
from runner.data.roles.target import TargetColumn, read_target
from runner.data.roles.weights import read_weights, without_weightless
from runner.data.summary import summarise
from runner.data.types.declared import as_declared
from runner.data.types.spelling import Spelling
from runner.data.types.stored import cell_text

LISTED_WARNINGS = 8
GROUP_ADVICE = (
    "Values of '{}' repeat. If rows that share one are not independent, the errors are too low: "
    "name the column in data.group."
)
# With nothing else to learn from, the user can only have meant such a column.
DOUBTS: dict[str | None, str] = {
    COPY: "matches the target one to one",
    ONE_CLASS: "is filled for one class only",
    COUNT: "counts up as row numbers do",
    SORTS_TARGET: "puts the target in order, as row numbers may",
}


@dataclass(frozen=True, eq=False)
class Reading:
    """The values of the labelled rows, and an account of what was inferred."""

    roles: Roles
    target: TargetColumn
    predictors: dict[Column, Floats]
    groups: Ints | None
    time: Floats | None
    weights: Floats | None
    repeating_keys: dict[str, Floats]
    n_unlabelled: int
    ignored: dict[str, str]
    notes: list[str]
    warnings: list[str]
    spelling: dict[str, Any]


def read_columns(raw: RawTable, options: Options) -> Reading:
    roles, spelling, n_read = Roles.of(raw, options), Spelling(options), raw.n_rows
    missing = [cell_text(value).strip() for value in options.missing]
    # The options have the last word over the format.
    nominal, numeric = raw.nominal - roles.numeric | roles.nominal, raw.numeric - roles.nominal | roles.numeric
    raw = as_declared(replace(raw, nominal=nominal, numeric=numeric), missing)
    raw = raw if roles.weight is None else without_weightless(raw, roles.weight, spelling)
    n_counted = raw.n_rows
    target = _read_targets(raw, roles.targets, options, spelling)
    is_labelled = ~np.isnan(target.values)
    raw, target = raw.where(is_labelled), replace(target, values=target.values[is_labelled])
    groups = None if roles.group is None else read_groups(raw, roles.group)
    time = None if roles.time is None else read_time(raw, roles.time, spelling)
    weights = None if roles.weight is None else read_weights(raw, roles.weight, spelling)

    predictors, n_cells = Predictors(raw, roles, options, spelling), raw.n_rows * len(raw.columns)
    inputs = map_threaded(predictors.read, [name for name in raw.columns if name not in roles.targets], n_cells)
    if target.may_be_codes and are_class_codes(target.values, _as_measurements(inputs)):
        target = target.as_classes()
    leaks = map_threaded(lambda read: predictors.leak(read, target), inputs, n_cells)
    for read, leak in zip(inputs, leaks, strict=True):
        read.left_out = read.left_out or leak
    used = _used(inputs, target.name)
    ignored = _ignored(inputs, raw.header)

    values = {read.column: read.values for read in used if read.values is not None}
    numbers = {column.name: own for column, own in values.items() if not column.is_nominal and not column.is_date}
    keys = {} if roles.group else _repeating_keys([read for read in inputs if read.column.name not in roles.keep])
    warnings = [
        target.warning,
        *sentinel_warnings({target.name: target.numbers} | numbers),
        *(spelling.warnings.get(name) for name in raw.header.names),
        *(warning for read in used for warning in read.warnings),
        *map(GROUP_ADVICE.format, keys),
    ]
    notes = [*raw.header.notes, *raw.notes, target.note, *_type_notes(list(values), raw.nominal)]
    if n_counted < n_read:
        notes.append(f"Left out {counted(n_read - n_counted, 'row')} of weight 0.")
    learnt = {key: dict(sorted(by_column.items())) for key, by_column in spelling.decided.items()} | {
        "case": options.case,
        "header": list(raw.header.names) if raw.header.is_absent else None,
        "missing": missing,
        "ranges": {column.name: _range(own) for column, own in values.items() if not column.is_nominal},
    }
    return Reading(
        roles=roles,
        target=target,
        predictors=values,
        groups=groups,
        time=time,
        weights=weights,
        repeating_keys={name: own for name, own in keys.items() if name in ignored},
        n_unlabelled=n_counted - raw.n_rows,
        ignored=ignored,
        notes=list(filter(None, notes)),
        warnings=list(filter(None, warnings)),
        spelling=learnt,
    )


def assemble(reading: Reading, options: Options, name: str, source: str | None) -> Dataset:
    target, warnings = reading.target, reading.warnings
    x = stack(list(reading.predictors.values()))
    table = make_table(x, target.y, list(reading.predictors), target.described(options.positive), time=reading.time)
    groups, repeat_notes = group_repeats(_as_compared(table, reading), reading.groups, options.duplicates)
    table = replace(table, groups=groups, weights=reading.weights)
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
    if (n_more := len(warnings) - LISTED_WARNINGS) > 1:
        warnings = [*warnings[:LISTED_WARNINGS], f"There are {n_more:,} more warnings about columns."]
    return Dataset(table, summary, tuple(warnings), reading.spelling, repeating_keys=reading.repeating_keys)


def _read_targets(raw: RawTable, names: tuple[str, ...], options: Options, spelling: Spelling) -> TargetColumn:
    if len(names) == 1:
        return read_target(raw, names[0], options, spelling)
    if options.task == "regression":
        raise BestkError("Several targets must be yes-or-no columns. Predict each amount in a run of its own.")
    return read_labels(raw, names, options.positive)


def _as_compared(table: Table, reading: Reading) -> Table:
    """The rows as the search for repeats takes them: with one number for all of a row's labels."""
    if not isinstance(table.schema.target, Labels):
        return table
    return Table(replace(table.schema, target=Amount(reading.target.name)), table.x, reading.target.values)


def _as_measurements(inputs: list[InputColumn]) -> list[Floats]:
    """The codes of a nominal column mean nothing, but whether a cell has its first level does."""
    usable = [(read.column, read.values) for read in inputs if read.values is not None]
    return [1.0 * (values == 0) if column.is_nominal else values for column, values in usable]


def _used(inputs: list[InputColumn], target: str) -> list[InputColumn]:
    if used := [read for read in inputs if read.left_out is None]:
        return used
    usable = [read for read in inputs if read.values is not None]
    if len(usable) == 1 and usable[0].left_out in DOUBTS:
        (only,) = usable
        only.warnings.append(f"The only predictor, '{only.column.name}', {DOUBTS[only.left_out]}.")
        only.left_out = None
        return usable
    if not inputs:
        raise BestkError(f"'{target}' is the only column, so nothing can predict it. Is data.separator needed?")
    reasons = listing(f"'{read.column.name}' ({read.left_out})" for read in inputs)
    raise BestkError(f"No column is left to predict '{target}' from: {reasons}. data.keep=[NAME] brings one back.")


def _ignored(inputs: list[InputColumn], header: Header) -> dict[str, str]:
    """A column with neither name nor cells is only a stray separator."""
    reasons = {read.column.name: read.left_out for read in inputs if read.left_out}
    return {
        name: f"{reason} (the column has no name)" if name in header.unnamed and not header.is_absent else reason
        for name, reason in reasons.items()
        if not (reason == EMPTY and name in header.unnamed)
    }


def _type_notes(columns: list[Column], declared_nominal: frozenset[str]) -> list[str]:
    dates = [column.name for column in columns if column.is_date]
    inferred = {column.name: "".join(column.levels or ()) for column in columns if column.name not in declared_nominal}
    codes = [name for name, text in inferred.items() if text.isascii() and text.isdecimal()]
    notes = [f"Dates, used in their order: {listing(dates)}."] if dates else []
    return notes + ([f"Codes with leading zeros, so nominal (data.numeric): {listing(codes)}."] if codes else [])


def _repeating_keys(inputs: list[InputColumn]) -> dict[str, Floats]:
    keys = {read.column.name: read.values for read in inputs if is_key_name(read.column.name)}
    return {name: values for name, values in keys.items() if values is not None and _repeat(values)}


def _repeat(values: Floats) -> bool:
    known = values[np.isfinite(values)]
    return 10 <= len(np.unique(known)) <= 0.8 * len(known)


def _range(values: Floats) -> list[float]:
    finite = values if (is_finite := np.isfinite(values)).all() else values[is_finite]
    return [float(finite.min()), float(finite.max())]
