"""New rows that have their target, and perhaps the weight, group and time that training had."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError, suggest
from learners.core.schema import Schema
from learners.core.target import Amount, Classes, Label, Labels
from learners.core.words import Inputs
from runner.data.matrix import ByColumn
from runner.data.new_rows import NewRows
from runner.data.phrases import counted, listing, quote
from runner.data.raw_table import RawTable
from runner.data.roles.labels import meaning_of
from runner.data.roles.named import read_time
from runner.data.roles.weights import written_weights
from runner.data.types.categories import Categories
from runner.data.types.columns import read_as
from runner.data.types.declared import as_declared
from runner.data.types.levels import Levels

TYPE_OF_Y: dict[type, type] = {Amount: np.float64, Classes: np.int32, Labels: np.bool_}
WITHOUT = {
    "weight": "weighted the rows of training, so here every row counts alike",
    "group": "grouped the rows of training. If some of these rows belong together, the interval is too narrow",
}


@dataclass(frozen=True, eq=False)
class LabelledChunk:
    """All but `columns` have an entry for each of `rows`."""

    columns: ByColumn
    rows: Ints  # those of `columns` that have a target and a weight
    y: NDArray[Any]
    weights: Floats
    time: Floats  # NaN where there is none
    groups: Levels | None

    def part(self, part: slice) -> "LabelledChunk":
        groups = None if self.groups is None else Levels(self.groups.codes[part], self.groups.texts)
        return LabelledChunk(self.columns, self.rows[part], self.y[part], self.weights[part], self.time[part], groups)

    def inputs(self) -> Inputs:
        x, words = self.columns.inputs(range(self.rows[0], self.rows[-1] + 1))
        kept = self.rows - self.rows[0]
        return Inputs(x[kept], words and words.of_rows(kept))


class LabelledRows(NewRows):
    """`roles` has the names that training gave as data.weight, data.group and data.time."""

    def __init__(
        self,
        schema: Schema,
        spelling: dict[str, Any] | None,
        roles: Mapping[str, str | None],
        options: dict[str, Any],
        option: str,
    ) -> None:
        super().__init__(schema, spelling, options, option)
        self._targets = list(schema.target.labels) if isinstance(schema.target, Labels) else [schema.target.name]
        self._roles = {role: name for role, name in roles.items() if name is not None}
        self._remarks: dict[str, str] = {}
        self.n_unlabelled = 0

    def labelled_chunks(self, source: Any) -> Iterator[LabelledChunk]:
        for written, columns in self.chunks(source, also=[*self._targets, *self._roles.values()]):
            raw = self._own_columns(written)
            values = self._target_values(raw)
            is_labelled = np.asarray(~np.isnan(values).reshape(raw.n_rows, len(self._targets)).any(axis=1))
            self.n_unlabelled += int(np.count_nonzero(~is_labelled))
            if not is_labelled.any():
                continue
            raw, rows = raw.where(is_labelled), np.flatnonzero(is_labelled)
            weight, group, time = (self._name_in(raw, role) for role in ("weight", "group", "time"))
            weights = written_weights(raw, weight, self._spelling) if weight else np.ones(raw.n_rows)
            raw, rows, weights = raw.where(weights > 0), rows[weights > 0], weights[weights > 0]
            if raw.n_rows:
                times = self._times(raw, time)
                y: NDArray[Any] = values[rows].astype(TYPE_OF_Y[type(self._schema.target)])
                yield LabelledChunk(columns, rows, y, weights, times, Levels.of(raw.columns[group]) if group else None)

    @property
    def warnings(self) -> list[str]:
        left_out = f"Left out {counted(self.n_unlabelled, 'row')} with no value of '{self._schema.target.name}'."
        return [*super().warnings, *self._remarks.values(), *([left_out] if self.n_unlabelled else [])]

    def _name_in(self, raw: RawTable, role: str) -> str | None:
        name = self._roles.get(role)
        if name and name not in raw.columns and role in WITHOUT:
            self._remarks[name] = f"The table lacks '{name}', which {WITHOUT[role]}."
        return name if name in raw.columns else None

    def _times(self, raw: RawTable, name: str | None) -> Floats:
        """They only shape the interval, so a gap among them is no reason to refuse the rows."""
        with contextlib.suppress(BestkError):
            if name:
                return read_time(raw, name, self._spelling).values
        return np.full(raw.n_rows, np.nan)

    def _own_columns(self, raw: RawTable) -> RawTable:
        """With the target and the roles under the names of training."""
        found = {name: written for name in (*self._targets, *self._roles.values()) if (written := raw.lookup(name))}
        if lacking := [name for name in self._targets if name not in found]:
            others = [name for name in raw.columns if name not in self._schema.needed_names]
            hint = suggest(lacking[0], others).replace("Choices:", "Its other columns:", 1) if others else ""
            raise BestkError(
                f"The table lacks the target, {listing(map(repr, lacking))}, so there are no true answers to score "
                f"the model by. For rows without them, use predict. {hint}".strip()
            )
        columns = raw.columns | {name: raw.columns[written] for name, written in found.items()}
        decoded = {name: raw.decoded[written] for name, written in found.items() if written in raw.decoded}
        nominal = frozenset(() if isinstance(self._schema.target, Amount) else self._targets)
        raw = replace(raw, columns=columns, decoded=decoded, nominal=nominal)
        return as_declared(raw, self._learnt.get("missing", ()))

    def _target_values(self, raw: RawTable) -> Floats:
        """NaN where a row has none."""
        target = self._schema.target
        if isinstance(target, Labels):
            pairs = zip(target.labels, target.spellings, strict=True)
            return np.column_stack([self._yes_or_no(raw, name, spelling) for name, spelling in pairs])
        if isinstance(target, Classes):
            levels = Levels.of(raw.columns[target.name])
            classes = Categories(tuple(map(str, target.labels)), self._learnt.get("case") == "merge")
            return _spread(raw, target.name, levels, list(map(classes.code, levels.names)), target.labels)
        amounts = read_as("number", raw, target.name, self._spelling, self._learnt.get("units", {}).get(target.name))
        if amounts.n_odd > np.isfinite(amounts.values).sum():
            raise BestkError(f"The target '{target.name}' held numbers in training, but has {amounts.odd_cells}.")
        if amounts.n_odd:
            self._remarks.setdefault(target.name, f"The target '{target.name}' has {amounts.odd_cells}.")
        return np.where(np.isfinite(amounts.values), amounts.values, np.nan)

    def _yes_or_no(self, raw: RawTable, name: str, spelling: tuple[Label, Label]) -> Floats:
        levels, trained = Levels.of(raw.columns[name]), Categories(tuple(map(str, spelling)), ignores_case=True)
        codes = [meaning_of(text) if np.isnan(code := trained.code(text)) else code for text in levels.names]
        values = _spread(raw, name, levels, codes, spelling)
        return np.where(levels.codes < 0, 0, values) if name in self._learnt.get("ticked", ()) else values


def _spread(raw: RawTable, name: str, levels: Levels, codes: list[float], known: tuple[Label, ...]) -> Floats:
    """To leave out the rows of an unknown label would flatter the model, and it is as often a slip of typing."""
    by_level = np.array(codes, np.float64)
    if (is_unknown := np.isnan(by_level) & ~levels.is_missing_word).any():
        first = int(np.argmax(levels.spread(is_unknown, False)))
        label = levels.names[levels.codes[first]]
        raise BestkError(
            f"The target '{name}' has the label {quote(label)} in {raw.place(first)}, which training never saw, so "
            "the model cannot give it. Correct it, take out such rows, or train again with some of them. "
            + suggest(label, sorted(map(str, known))).replace("Choices:", "It knows:", 1)
        )
    return levels.spread(by_level, np.nan)
