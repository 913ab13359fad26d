"""New rows, read with the types that training learnt. A stored model needs nothing else from the reader."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from learners.core.arrays import Flags, Floats
from learners.core.errors import BestkError, suggest
from learners.core.schema import Column, Schema
from learners.core.target import Labels
from runner.data.arrow import has_character, is_text
from runner.data.formats.files import read_file
from runner.data.formats.frame import read_frame
from runner.data.matrix import ByColumn, map_threaded
from runner.data.options import ARGUMENT, FileOptions
from runner.data.phrases import counted, listing, quote, shown_value
from runner.data.raw_table import RawTable
from runner.data.types.categories import Categories
from runner.data.types.columns import Amounts, read_as
from runner.data.types.date_parts import part_values
from runner.data.types.declared import as_declared
from runner.data.types.levels import Levels
from runner.data.types.spelling import Spelling
from runner.data.types.words import words_of

LISTED_ROWS = 10
PANDAS_CURE = "If pandas read the rows, give it dtype=str and keep_default_na=False"


@dataclass
class _Rows:
    count: int = 0
    first: list[str] = field(default_factory=list)  # their cells and places

    def add(self, raw: RawTable, name: str, are_added: Flags) -> None:
        self.count += int(are_added.sum())
        places = np.flatnonzero(are_added)[: LISTED_ROWS - len(self.first)].tolist()
        self.first += [f"{quote(raw.columns[name][at].as_py())} in {raw.place(at)}" for at in places]


class NewRows:
    """Reads one table. `options` are keys under `data`, such as sheet; `option` is how the user writes one."""

    def __init__(
        self, schema: Schema, spelling: dict[str, Any] | None, options: dict[str, Any], option: str = ARGUMENT
    ) -> None:
        self._schema, self._learnt = schema, spelling or {}
        self._spelling = Spelling(FileOptions(**options), option, self._learnt)
        ignores_case = self._learnt.get("case") == "merge"
        written = (Column(c.date_column, is_date=True) if c.date_column else c for c in schema.columns)
        self._written = list(dict.fromkeys(written))  # the user's own columns, but for free text
        self._categories = {c.name: Categories(c.levels, ignores_case) for c in self._written if c.levels is not None}
        self.header_notes: tuple[str, ...] = ()
        self.notes: list[str] = []  # the rows that get no answer, and the sheets
        self.n_rows = 0
        self._filled: set[str] = set()
        self._faults: dict[str, str] = {}  # by column: the cells that could not be read as they are
        self._unseen: dict[str, _Rows] = defaultdict(_Rows)
        self._far: dict[str, _Rows] = defaultdict(_Rows)

    def chunks(self, rows: Any, also: Sequence[str] = ()) -> Iterator[tuple[RawTable, ByColumn]]:
        """Each chunk of a file, or a whole DataFrame, with the values of each of the model's columns.

        `also` names other columns that may be there.
        """
        names = self._schema.needed_names
        if isinstance(rows, str | os.PathLike):
            tables = read_file(rows, self._spelling.options, names, whole=False)
        else:
            tables = iter([read_frame(rows, [*names, *also])])
        for raw in tables:
            self.header_notes, self.notes = raw.header.notes, raw.notes
            self.n_rows += raw.n_rows
            yield raw, self._values(self._as_trained(raw, names))

    @property
    def column_warnings(self) -> list[str]:
        """About all the rows read so far."""
        warnings = list(self._spelling.warnings.values())
        warnings += [f"Column '{name}' {fault}." for name, fault in sorted(self._faults.items())]
        for name, rows in sorted(self._unseen.items()):
            warnings.append(
                f"Column '{name}' has a category that training never saw in {counted(rows.count, 'row')}, such as "
                f"{rows.first[0]}, read as missing."
            )
        for column in self._schema.columns:
            if column.name in self._far:
                rows = self._far[column.name]
                least, most = (shown_value(end, column.is_date) for end in self._learnt["ranges"][column.name])
                warnings.append(
                    f"Column '{column.name}' lies far outside its training range, {least} to {most}, in "
                    f"{counted(rows.count, 'row')}: {listing(rows.first, LISTED_ROWS, rows.count)}."
                )
        if self.n_rows and (empty := [repr(name) for name in self._schema.needed_names if name not in self._filled]):
            warnings.append(f"The model uses {listing(empty)}, where every row is empty.")
        return warnings

    @property
    def warnings(self) -> list[str]:
        return [*self.notes, *self.column_warnings]

    def _as_trained(self, raw: RawTable, names: list[str]) -> RawTable:
        """Under the names of training. The other columns stay, since they may settle how a number is written."""
        own = dict(zip(names, self._names_in(raw, names), strict=True))
        columns = raw.columns | {name: raw.columns[written] for name, written in own.items()}
        decoded = {name: raw.decoded[written] for name, written in own.items() if written in raw.decoded}
        decoded = {} if self._spelling.is_format_1 else decoded  # it learnt from the cells as they were written
        raw = replace(
            raw, columns=columns, decoded=decoded, nominal=frozenset([*self._categories, *self._schema.texts])
        )
        return as_declared(raw, self._learnt.get("missing", ()))

    def _names_in(self, raw: RawTable, wanted: list[str]) -> list[str]:
        exact = set(wanted) & raw.columns.keys()
        found = [name if name in exact else raw.lookup(name) for name in wanted]
        pairs = zip(wanted, found, strict=True)
        lacking = [name for name, match in pairs if not match or (match != name and match in exact)]
        if lacking:
            others = [name for name in raw.columns if name not in found]
            hint = suggest(lacking[0], others).replace("Choices:", "Its other columns:", 1) if others else ""
            raise BestkError(
                f"The table lacks {counted(len(lacking), 'column')} that the model needs: "
                f"{listing(map(repr, lacking), 20)}. Add or rename; cells may be empty. {hint}".strip()
            )
        # With no header, a column that is absent shifts those after it into the wrong names.
        trained, target = self._learnt.get("header") or [], self._schema.target
        targets = target.labels if isinstance(target, Labels) else (target.name,)
        if raw.header.is_absent and any(name not in targets for name in trained[len(raw.columns) :]):
            raise BestkError(
                f"The table has no header and {counted(len(raw.columns), 'column')}, where training had "
                f"{len(trained)}. Keep every column in its place; the cells of {target.name} may be empty."
            )
        return [name for name in found if name]

    def _values(self, raw: RawTable) -> ByColumn:
        def read(column: Column) -> tuple[str, Amounts]:
            return column.name, Amounts(self._codes(raw, column)) if column.is_nominal else self._amounts(raw, column)

        def values_of(column: Column) -> Floats:
            amounts = written[column.date_column or column.name]
            return part_values(column.date_part, amounts.clock) if column.date_part else amounts.values

        written = dict(map_threaded(read, self._written, raw.n_rows * len(self._written)))
        words = words_of([self._text(raw, name) for name in self._schema.texts])
        return ByColumn(raw.n_rows, list(map(values_of, self._schema.columns)), words)

    def _text(self, raw: RawTable, name: str) -> Levels:
        levels = Levels.of(raw.columns[name])
        if not levels.is_missing_word.all():
            self._filled.add(name)
        return levels.without(levels.is_missing_word)

    def _codes(self, raw: RawTable, column: Column) -> Floats:
        name, categories, levels = column.name, self._categories[column.name], Levels.of(raw.columns[column.name])
        codes = np.array([categories.code(text) for text in levels.names], float)
        if not (is_gap := np.isnan(codes) & levels.is_missing_word).all():
            self._filled.add(name)
        if (unseen := np.isnan(codes) & ~is_gap).any():
            self._unseen[name].add(raw, name, levels.spread(unseen, False))
        # On its way into a DataFrame, the category NA may have become a gap, and the codes 07 and 7 one number.
        lost = [word for word in categories.missing_words if word not in levels.names]
        if lost and raw.is_typed and (levels.codes < 0).any():
            self._faults[name] = f"has gaps, where training had the category {quote(lost[0])}. {PANDAS_CURE}"
        if not is_text(raw.columns[name]) and (merged := next(filter(categories.fits_several, levels.names), None)):
            self._faults[name] = f"holds the number {merged}, which fits several codes of training. {PANDAS_CURE}"
        return levels.spread(codes, np.nan)

    def _amounts(self, raw: RawTable, column: Column) -> Amounts:
        name, cells = column.name, raw.columns[column.name]
        unit = trained_unit = self._learnt.get("units", {}).get(name, "")
        trained_range = self._learnt.get("ranges", {}).get(name)
        if trained_range and unit in ("", "%"):
            unit = "%" if is_text(cells) and has_character(cells, "%") else ""
        amounts = read_as("date" if column.is_date else "number", raw, name, self._spelling, unit)
        if amounts.n_odd == raw.n_rows > 1:
            raise BestkError(f"Column '{name}' held {amounts.kind}s in training, but has {amounts.odd_cells}.")
        if amounts.n_odd:
            self._faults.setdefault(name, f"has {amounts.odd_cells}, read as missing")
        if not (amounts.n_odd or np.count_nonzero(np.isfinite(amounts.values))):
            return amounts
        self._filled.add(name)
        if unit != trained_unit:
            values, self._faults[name] = _percentages(amounts.values, trained_range, has_signs=bool(unit))
            amounts = replace(amounts, values=values)
        if trained_range and (is_far := _lie_far_outside(amounts.values, *trained_range)) is not None:
            self._far[name].add(raw, name, is_far)
        return amounts


def _percentages(values: Floats, trained_range: list[float], has_signs: bool) -> tuple[Floats, str]:
    """Without its sign, 5% may be written 5 or 0.05: only the first goes past 1, and past what training saw."""
    rescaled = values * 100 if has_signs else values / 100
    if has_signs:
        is_rescaled = max(map(abs, trained_range)) > 1
    else:
        is_rescaled = bool((np.abs(values) > max(1, *map(abs, trained_range))).any())
    values, bare = (rescaled, "5") if is_rescaled else (values, "0.05")
    if has_signs:
        return values, f"has percent signs, where training had none: 5% is read as {bare}"
    return values, f"has no percent signs, where training had them: {bare} is read as 5%"


def _lie_far_outside(values: Floats, least: float, most: float) -> Flags | None:
    """By more than the width of the range; None if none do. Nearer values are the ordinary tails of a sample."""
    width = most - least
    is_far = (values < least - width) | (values > most + width)
    if not (width and np.count_nonzero(is_far)):
        return None
    is_far &= np.isfinite(values)
    return is_far if is_far.any() else None
