"""Settling 1,234 and 03/04/2020: by the column, then by the user, then by the rest of the file. Never in silence."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from learners.core.errors import BestkError
from runner.data.arrow import Array, is_text, parts_of, where
from runner.data.options import FileOptions
from runner.data.phrases import quote
from runner.data.raw_table import SPACES, RawTable
from runner.data.types.dates import Dates, Order
from runner.data.types.numerals import Mark, Numerals

SURVEYED_ROWS = 200


@dataclass(eq=False)
class Spelling:
    """One reading's decisions. They are kept by column, so that later chunks and later files are read alike."""

    options: FileOptions
    option: str = "data.{}="  # how the user at hand writes an option
    learnt: dict[str, Any] = field(default_factory=dict)  # what the model remembers of training
    decided: dict[str, dict[str, Any]] = field(default_factory=lambda: {"decimal": {}, "dates": {}, "units": {}})
    warnings: dict[str, str] = field(default_factory=dict)  # by column
    _surveyed: tuple[Mark | None, set[Order]] | None = None

    @property
    def is_format_1(self) -> bool:
        """Such a model learnt from rows in which <2 and Jan-15 were missing, so it must not meet them as values."""
        return bool(self.learnt) and "ranges" not in self.learnt

    def mark(self, raw: RawTable, name: str, numerals: Numerals) -> Mark:
        decided = self.decided["decimal"]
        mark = numerals.shown_mark or decided.get(name)
        if mark is None and (ambiguous := numerals.ambiguous()):
            mark = self._settle_mark(raw, name, ambiguous, len(ambiguous) == numerals.is_number.sum())
        if mark == "comma" or (mark and any("," in text for text in numerals.ambiguous())):
            decided[name] = mark
        return mark or "point"

    def order(self, raw: RawTable, name: str, dates: Dates, texts: Array) -> Order:
        shown = dates.shown_orders
        order: Order | None = shown.pop() if len(shown) == 1 else self.decided["dates"].get(name)
        if order is None and (shown or dates.is_ambiguous.any()):
            example = where(texts, dates.is_ambiguous if dates.is_ambiguous.any() else dates.is_date)[0].as_py()
            order = self._settle_order(raw, name, example, is_mixed=bool(shown))
        if order is not None:
            self.decided["dates"][name] = order
        if dates.may_be_swapped:
            self.warnings[name] = (
                f"Column '{name}' has text dates wherever the day is past 12, and date cells elsewhere. A spreadsheet "
                "does that when it swaps the day and the month. Import the dates into it again, as text."
            )
        return order or "day_first"

    def _settle_mark(self, raw: RawTable, name: str, ambiguous: list[str], is_throughout: bool) -> Mark:
        if self.options.decimal != "auto":
            return self.options.decimal
        example = next((text for text in ambiguous if "," in text), ambiguous[0])
        has_comma = "," in example
        if not has_comma and raw.points == "certain":
            return "point"
        learnt: Mark | None = self.learnt.get("decimal", {}).get(name)
        mark, _ = self._survey(raw)
        if not has_comma and (mark == "point" or (mark is None and raw.points == "likely")):
            return "point"
        if learnt is not None and mark in (None, learnt):
            return learnt
        option = self.option.format("decimal")
        if mark is None and (has_comma or not is_throughout):
            decimal, whole = example.replace(",", "."), example.replace(",", "").replace(".", "")
            raise BestkError(
                f"Column '{name}' holds numbers such as {quote(example)}, which may mean {decimal} or {whole}. "
                f"Name the decimal mark: {option}comma or {option}point."
            )
        reason = "as in the other columns" if mark else "which nothing in the file confirms"
        mark = mark or "point"
        self.warnings[name] = (
            f"In column '{name}', {quote(example)} is read with a decimal {mark}, {reason}. "
            f"If that is wrong, set {option}{'comma' if mark == 'point' else 'point'}."
        )
        return mark

    def _settle_order(self, raw: RawTable, name: str, example: str, is_mixed: bool) -> Order:
        if self.options.dates != "auto":
            return self.options.dates
        option = self.option.format("dates")
        _, shown = self._survey(raw)
        learnt: Order | None = self.learnt.get("dates", {}).get(name)
        if learnt is not None and shown <= {learnt}:
            return learnt
        if len(shown) != 1 or is_mixed:
            problem = "dates with the day first and others with the month first" if is_mixed else None
            problem = problem or f"dates such as {quote(example)}, where the day or the month may come first"
            raise BestkError(f"Column '{name}' holds {problem}. Say which: {option}day_first or {option}month_first.")
        (order,) = shown
        self.warnings[name] = (
            f"In column '{name}', {quote(example)} is read with the {order.replace('_', ' ')}, as in the other "
            f"columns. If that is wrong, set {option}{'day_first' if order == 'month_first' else 'month_first'}."
        )
        return order

    def _survey(self, raw: RawTable) -> tuple[Mark | None, set[Order]]:
        """What the top of the whole table shows."""
        if self._surveyed is None:
            texts = _first_texts(raw)
            self._surveyed = Numerals.of(texts).shown_mark, Dates.of(texts).shown_orders
        return self._surveyed


def _first_texts(raw: RawTable) -> Array:
    """The distinct texts at the top of every column."""
    tops = [column[:SURVEYED_ROWS] for column in raw.columns.values() if is_text(column)]
    chunks = [chunk for top in tops for chunk in parts_of(top)]
    return pc.utf8_trim(pa.chunked_array(chunks, pa.string()).unique().drop_null(), SPACES)
