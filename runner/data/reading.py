"""From a raw table to the values of its columns. After this step, a large file's text can be freed."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.schema import Column
from runner.data.checks.class_codes import are_class_codes
from runner.data.checks.identifiers import is_key_name
from runner.data.checks.sentinels import sentinel_warnings
from runner.data.matrix import map_threaded
from runner.data.options import Options
from runner.data.phrases import counted, listing
from runner.data.raw_table import RawTable
from runner.data.roles.labels import LabelColumns, read_labels
from runner.data.roles.named import Roles, read_groups, read_time
from runner.data.roles.predictors import InputColumn, Predictors, ignored_columns, used_columns
from runner.data.roles.target import TargetColumn, read_target
from runner.data.roles.weights import read_weights, without_weightless
from runner.data.types.declared import as_declared
from runner.data.types.levels import Levels
from runner.data.types.spelling import Spelling
from runner.data.types.stored import cell_text

GROUP_ADVICE = (
    "Values of '{}' repeat. If rows that share one are not independent, the errors are too low: "
    "name the column in data.group."
)


@dataclass(frozen=True, eq=False)
class Reading:
    """The values of the rows that are used, and an account of what was inferred."""

    roles: Roles
    target: TargetColumn
    predictors: dict[Column, Floats]
    texts: dict[str, Levels]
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
    raw = as_declared(roles.overrule(raw), missing)
    raw = raw if roles.weight is None else without_weightless(raw, roles.weight, spelling)
    n_weightless = n_read - raw.n_rows
    target = _read_targets(raw, roles.targets, options, spelling)
    is_labelled = ~np.isnan(target.values)
    raw, target = raw.where(is_labelled), replace(target, values=target.values[is_labelled])
    groups = None if roles.group is None else read_groups(raw, roles.group)
    time = None if roles.time is None else read_time(raw, roles.time, spelling)
    weights = None if roles.weight is None else read_weights(raw, roles.weight, spelling)

    inputs, target = _read_inputs(Predictors(raw, roles, options, spelling, time), target)
    used, ignored = used_columns(inputs, target.name), ignored_columns(inputs, raw.header)
    values = {column: own for read in used for column, own in _values(read).items()}
    ordered = {column: own for column, own in values.items() if not column.is_nominal and not column.date_part}
    numbers = {column.name: own for column, own in ordered.items() if not column.is_date}
    keys = {} if roles.group else _repeating_keys([read for read in inputs if read.column.name not in roles.keep])
    warnings = [
        target.warning,
        *sentinel_warnings({target.name: target.numbers} | numbers),
        *(spelling.warnings.get(name) for name in raw.header.names),
        *(warning for read in used for warning in read.warnings),
        *map(GROUP_ADVICE.format, keys),
    ]
    notes = [*raw.header.notes, *raw.notes, target.note, *_type_notes(list(values), raw.nominal)]
    if n_weightless:
        notes.append(f"Left out {counted(n_weightless, 'row')} of weight 0.")
    learnt = {key: dict(sorted(by_column.items())) for key, by_column in spelling.decided.items()} | {
        "case": options.case,
        "header": list(raw.header.names) if raw.header.is_absent else None,
        "missing": missing,
        "order": [read.column.name for read in used],
        "ranges": {column.name: _range(own) for column, own in ordered.items()},
    }
    if isinstance(target, LabelColumns):
        learnt["ticked"] = target.ticked
    return Reading(
        roles=roles,
        target=target,
        predictors=values,
        texts={read.column.name: read.text for read in used if read.text is not None},
        groups=groups,
        time=None if time is None else time.values + 0.0,
        weights=weights,
        repeating_keys={name: own for name, own in keys.items() if name in ignored},
        n_unlabelled=n_read - n_weightless - raw.n_rows,
        ignored=ignored,
        notes=list(filter(None, notes)),
        warnings=list(filter(None, warnings)),
        spelling=learnt,
    )


def _read_targets(raw: RawTable, names: tuple[str, ...], options: Options, spelling: Spelling) -> TargetColumn:
    if len(names) == 1:
        return read_target(raw, names[0], options, spelling)
    if options.task == "regression":
        raise BestkError("Several targets must be yes-or-no columns. Predict each amount in a run of its own.")
    return read_labels(raw, names, options.positive)


def _read_inputs(predictors: Predictors, target: TargetColumn) -> tuple[list[InputColumn], TargetColumn]:
    """The target comes back too, since only the other columns can show that its numbers are class codes."""
    raw = predictors.raw
    names, n_cells = [name for name in raw.columns if name not in predictors.roles.targets], raw.n_cells
    inputs = map_threaded(predictors.read, names, n_cells)
    if target.may_be_codes and are_class_codes(target.values, _as_measurements(inputs)):
        target = target.as_classes()
    leaks = map_threaded(lambda read: predictors.leak(read, target), inputs, n_cells)
    for read, leak in zip(inputs, leaks, strict=True):
        read.left_out = read.left_out or leak
    return inputs, target


def _as_measurements(inputs: list[InputColumn]) -> list[Floats]:
    """The codes of a nominal column mean nothing, but whether a cell has its first level does."""
    usable = [(read.column, read.values) for read in inputs if read.values is not None and read.text is None]
    return [1.0 * (values == 0) if column.is_nominal else values for column, values in usable]


def _values(read: InputColumn) -> dict[Column, Floats]:
    own = {} if read.values is None or read.text is not None else {read.column: read.values}
    return own | read.date_parts


def _type_notes(columns: list[Column], declared_nominal: frozenset[str]) -> list[str]:
    inferred = {column.name: "".join(column.levels or ()) for column in columns if column.name not in declared_nominal}
    found = {
        "Dates, used in their order": [column.name for column in columns if column.is_date],
        "Parts of dates, used as columns (data.date_parts)": [column.name for column in columns if column.date_part],
        "Codes with leading zeros, so nominal (data.numeric)": [
            name for name, text in inferred.items() if text.isascii() and text.isdecimal()
        ],
    }
    return [f"{kind}: {listing(names)}." for kind, names in found.items() if names]


def _repeating_keys(inputs: list[InputColumn]) -> dict[str, Floats]:
    keys = {read.column.name: read.values for read in inputs if is_key_name(read.column.name)}
    return {name: values for name, values in keys.items() if values is not None and _repeat(values)}


def _repeat(values: Floats) -> bool:
    known = values[np.isfinite(values)]
    return 10 <= len(np.unique(known)) <= 0.8 * len(known)


def _range(values: Floats) -> list[float]:
    ends = [float(np.fmin.reduce(values)), float(np.fmax.reduce(values))]
    return _range(values[np.isfinite(values)]) if any(map(math.isinf, ends)) else ends
