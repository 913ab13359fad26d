"""Settling 1,234 and 03/04/2020: by the column, then by the user, then by the rest of the file. Never in silence."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from learners.core.errors import BestkError
from runner.data.arrow import Array, is_text, where
from runner.data.cells import SPACES, Cells, quote
from runner.data.dates import Dates, Order
from runner.data.numerals import Mark, Numerals
from runner.data.options import Saving

SURVEYED_ROWS = 200


@dataclass(eq=False)
class Spelling:
    """One reading's decisions. They are kept by column, so that later chunks and later files are read alike."""

    saving: Saving
    option: str = "data.{}="  # how the user at hand writes an option
    learnt: dict[str, Any] = field(default_factory=dict)  # `decided`, as training left it
    decided: dict[str, dict[str, Any]] = field(default_factory=lambda: {"decimal": {}, "dates": {}, "units": {}})
    warnings: dict[str, str] = field(default_factory=dict)  # by column
    _surveys: dict[str, Any] = field(default_factory=dict)

    def mark(self, cells: Cells, name: str, numerals: Numerals) -> Mark:
        decided = self.decided["decimal"]
        mark = numerals.shown_mark or decided.get(name)
        if mark is None and (ambiguous := numerals.ambiguous()):
            mark = self._settle_mark(cells, name, ambiguous, len(ambiguous) == numerals.is_number.sum())
        if mark == "comma" or (mark and any("," in text for text in numerals.ambiguous())):
            decided[name] = mark
        return mark or "point"

    def order(self, cells: Cells, name: str, dates: Dates, texts: Array) -> Order:
        shown = dates.shown_orders
        order: Order | None = shown.pop() if len(shown) == 1 else self.decided["dates"].get(name)
        if order is None and (shown or dates.is_ambiguous.any()):
            example = where(texts, dates.is_ambiguous if dates.is_ambiguous.any() else dates.is_date)[0].as_py()
            order = self._settle_order(cells, name, example, is_mixed=bool(shown))
        if order is not None:
            self.decided["dates"][name] = order
        return order or "day_first"

    def _settle_mark(self, cells: Cells, name: str, ambiguous: list[str], is_throughout: bool) -> Mark:
        if self.saving.decimal != "auto":
            return self.saving.decimal
        example = next((text for text in ambiguous if "," in text), ambiguous[0])
        has_comma = "," in example
        if not has_comma and cells.points == "certain":
            return "point"
        learnt: Mark | None = self.learnt.get("decimal", {}).get(name)
        mark = self._file_mark(cells)
        if not has_comma and (mark == "point" or (mark is None and cells.points == "likely")):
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

    def _settle_order(self, cells: Cells, name: str, example: str, is_mixed: bool) -> Order:
        if self.saving.dates != "auto":
            return self.saving.dates
        option = self.option.format("dates")
        shown = self._file_orders(cells)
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

    def _file_mark(self, cells: Cells) -> Mark | None:
        if "mark" not in self._surveys:
            self._surveys["mark"] = Numerals.of(_first_texts(cells)).shown_mark
        mark: Mark | None = self._surveys["mark"]
        return mark

    def _file_orders(self, cells: Cells) -> set[Order]:
        if "orders" not in self._surveys:
            self._surveys["orders"] = Dates.of(_first_texts(cells)).shown_orders
        orders: set[Order] = self._surveys["orders"]
        return orders


def _first_texts(cells: Cells) -> Array:
    """The distinct texts at the top of every column."""
    tops = [column[:SURVEYED_ROWS] for column in cells.columns.values() if is_text(column)]
    chunks = [chunk for top in tops for chunk in getattr(top, "chunks", [top])]
    return pc.utf8_trim(pa.chunked_array(chunks, pa.string()).unique().drop_null(), SPACES)
