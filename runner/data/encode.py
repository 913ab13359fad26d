"""New rows, read with the types that training learnt."""

import contextlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from learners.core.arrays import Floats
from learners.core.errors import BestkError, suggest
from learners.core.schema import Column, Schema
from runner.data.arrow import is_text
from runner.data.cells import Cells, counted, listing, quote
from runner.data.columns import read_as
from runner.data.levels import TRUTH, Levels, loosely, plainly_spaced
from runner.data.matrix import map_threaded
from runner.data.spelling import Spelling

GAPS_TO_PANDAS = ("None", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan")


@dataclass(eq=False)
class Encoder:
    """Serves the chunks of one table, and remembers what in them the model could not use."""

    schema: Schema
    spelling: Spelling
    _strays: dict[str, str] = field(default_factory=dict)
    _unseen: Counter[str] = field(default_factory=Counter)
    _first_unseen: dict[str, str] = field(default_factory=dict)
    _converted: dict[str, str] = field(default_factory=dict)

    def encode(self, cells: Cells) -> list[Floats]:
        """The values of each of the model's columns."""
        pairs = list(zip(self.schema.columns, self._names_in(cells), strict=True))
        return map_threaded(lambda pair: self._values(cells, *pair), pairs, cells.n_rows * len(pairs))

    @property
    def warnings(self) -> list[str]:
        strays = [f"Column '{name}' has {strays}, read as missing." for name, strays in self._strays.items()]
        unseen = [
            f"Column '{name}' has a category that training never saw in {counted(count, 'row')}, such as "
            f"{quote(self._first_unseen[name])}, read as missing."
            for name, count in self._unseen.items()
        ]
        converted = [
            f"Column '{name}' {loss}. If pandas read the rows, give it dtype=str and keep_default_na=False."
            for name, loss in self._converted.items()
        ]
        return [*self.spelling.warnings.values(), *sorted(strays), *sorted(unseen), *sorted(converted)]

    def _names_in(self, cells: Cells) -> list[str]:
        wanted = [column.name for column in self.schema.columns]
        exact = set(wanted) & cells.columns.keys()
        found = [name if name in exact else cells.lookup(name) for name in wanted]
        missing = [name for name, match in zip(wanted, found, strict=True) if not match or match in exact - {name}]
        if missing:
            others = [name for name in cells.columns if name not in found]
            hint = suggest(missing[0], others).replace("Choices:", "Its other columns:", 1) if others else ""
            raise BestkError(
                f"The table lacks {counted(len(missing), 'column')} that the model needs: "
                f"{listing((f'{name!r}' for name in missing), 20)}. Add or rename; cells may be empty. {hint}".strip()
            )
        self._check_positions(cells)
        return [name for name in found if name]

    def _check_positions(self, cells: Cells) -> None:
        """With no header, a column that is absent shifts those after it into the wrong names."""
        trained = self.spelling.learnt.get("header")
        if (
            trained
            and cells.header.is_absent
            and len(cells.columns) < len(trained) - (trained[-1] == self.schema.target.name)
        ):
            raise BestkError(
                f"The table has no header and {counted(len(cells.columns), 'column')}, where training had "
                f"{len(trained)}. Keep every column in its place; the cells of {self.schema.target.name} may be empty."
            )

    def _values(self, cells: Cells, column: Column, name: str) -> Floats:
        if column.levels is not None:
            levels = Levels.of(cells.columns[name])
            if cells.is_typed:
                self._check_conversion(levels, column, is_text(cells.columns[name]))
            return self._codes(levels, column)
        amounts = read_as("date" if column.is_date else "number", cells, name, self.spelling)
        if amounts.strays:
            if cells.n_rows > 1 and amounts.strays.startswith(counted(cells.n_rows, "cell")):
                raise BestkError(f"Column '{name}' held {amounts.kind}s in training, but has {amounts.strays}.")
            self._strays.setdefault(name, amounts.strays)
        return amounts.values

    def _check_conversion(self, levels: Levels, column: Column, are_texts: bool) -> None:
        """On its way into a DataFrame, the category NA may have become a gap, and the codes 07 and 7 one number."""
        exact, alike = self._code_books[column.name]
        lost = [word for word in GAPS_TO_PANDAS if word in exact and word not in levels.names]
        if lost and (levels.codes < 0).any():
            self._converted[column.name] = f"has gaps, where training had the category {quote(lost[0])}"
        elif not are_texts and (merged := [t for t in levels.names if np.isnan(alike.get(self._likeness(t), 0))]):
            self._converted[column.name] = f"holds the number {merged[0]}, which fits several codes of training"

    def _codes(self, levels: Levels, column: Column) -> Floats:
        exact, alike = self._code_books[column.name]
        codes = np.array(
            [exact[text] if text in exact else alike.get(self._likeness(text), np.nan) for text in levels.names], float
        )
        if np.isnan(codes).any() and (unseen := np.isnan(codes) & ~levels.is_missing_word).any():
            self._unseen[column.name] += int(levels.counts[unseen].sum())
            self._first_unseen.setdefault(column.name, levels.names[int(np.argmax(unseen))])
        return levels.spread(codes, np.nan)

    @cached_property
    def _code_books(self) -> dict[str, tuple[dict[str, int], dict[object, float]]]:
        books = {}
        for column in self.schema.columns:
            alike: dict[object, float] = {}
            for code, level in enumerate(column.levels or ()):
                likeness = self._likeness(level)
                alike[likeness] = np.nan if likeness in alike else code
            books[column.name] = {level: code for code, level in enumerate(column.levels or ())}, alike
        return books

    def _likeness(self, text: str) -> object:
        """Another program may have turned the code 07 into 7.0, or TRUE into True. That counts if one level fits."""
        if text[-1:].isdecimal():
            with contextlib.suppress(ValueError):
                if abs(number := float(text)) < 2**53:
                    return number
        is_caseless = self.spelling.learnt.get("case") == "merge" or text.lower() in TRUTH
        return loosely(text) if is_caseless else plainly_spaced(text)
