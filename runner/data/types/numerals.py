"""Numbers as people write them: decimal commas, thousands marks, currencies, units, accountants' negatives."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.core.arrays import Flags, Floats
from runner.data.arrow import Array, first_bytes, floats, from_numpy, has_character, matches, where
from runner.data.matrix import has_fraction
from runner.data.types.levels import Levels

Mark = Literal["point", "comma"]

SAMPLED_CELLS = 64
SAMPLED_LEVELS = 256
# How far past its limit a bound lies, as a share of it: enough to keep its order in single precision.
BOUND_STEP = 1e-6
MANY_VALUES = 20  # different numbers, which are too many for a set of codes
# A unit is a word or two after a space, or one of these. So 9th and 2B stay labels, unless they are many.
_UNIT = r" (?:[a-z]{2,6}\.? )?[^\d\s.,+-]\S{0,11}|°[CF]?|[kmµ]g|[kcm]m|ml|ms|lbs?|kWh?|[kMG]B"
_WITH_UNIT = re.compile(rf"[<>≤≥= ]*[-+]?[\d.,' ]*\d({_UNIT})")
_WITH_LETTERS = re.compile(r"[<>≤≥= ]*[-+]?[\d.,]*\d([^\W\d_]{1,6})")
_SMALL = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})?|0")
_BARE = r"-?[\d.,]*|[A-Za-z/ ]*"  # a number or a word, with nothing to take off
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD |EUR |GBP |CHF )"
_TIDYING = (
    (r"^'|^=", ""),
    (r"[\x{2212}\x{2013}]", "-"),
    (rf"^([-+(]?) ?{_CURRENCY} ?", r"\1"),
    (r" ?\p{Sc}(\)?)$", r"\1"),
    (r"^\((.*)\)$|^([^-].*)-$", r"-\1\2"),
    (r"^\+", ""),
    (r" ?%$", "e-2"),
)


def _grammar(decimal: str, thousands: str) -> str:
    groups = rf"[1-9]\d{{0,2}}(?:[{thousands} '\x{{2019}}]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return rf"-?(?:(?:\d+|{groups})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?|-?(?i:inf|infinity)"


@dataclass(frozen=True, eq=False)
class Numerals:
    """Which texts are numbers under each decimal mark."""

    texts: Array
    with_point: Flags
    with_comma: Flags
    sides: Floats  # -1 for a bound such as <2, 1 for one such as >240 or 65+, and 0 for any other text

    @classmethod
    def of(cls, texts: Array, unit: str = "") -> "Numerals":
        """Passes over this unit and any currency."""
        if not matches(texts, _BARE).all():
            texts = pc.utf8_normalize(texts, "NFKC")
            if unit not in ("", "%"):
                texts = pc.replace_substring_regex(texts, rf" ?\Q{unit}\E$", "")
            for pattern, replacement in _TIDYING:
                texts = pc.replace_substring_regex(texts, pattern, replacement)
        return cls(texts, matches(texts, _grammar(".", ",")), matches(texts, _grammar(",", ".")), np.zeros(len(texts)))

    @classmethod
    def measured_in(cls, unit: str, texts: Array) -> "Numerals":
        """A bound counts as a number, and an amount in another unit or currency does not."""
        sides = np.zeros(len(texts))
        if any(has_character(texts, sign) for sign in "<>≤≥+"):
            sides = 1.0 * matches(texts, r"[>≥].*|.*\d\+(?: .*)?") - matches(texts, "[<≤].*")
            texts = pc.replace_substring_regex(texts, r"^[<>≤≥]=? ?|(\d)\+( |$)", r"\1\2")
        if len(unit) > 3 and unit.endswith("s"):
            texts = pc.replace_substring_regex(texts, rf"\Q{unit[:-1]}\E$", unit)  # 1 year among 2 years
        numerals, fits = cls.of(texts, unit), _fit_unit(texts, unit)
        return cls(numerals.texts, numerals.with_point & fits, numerals.with_comma & fits, sides)

    @property
    def is_number(self) -> Flags:
        return self.with_point | self.with_comma

    @property
    def shown_mark(self) -> Mark | None:
        """The mark that most of the texts which can be read only one way use."""
        points, commas = (self.with_point > self.with_comma).sum(), (self.with_comma > self.with_point).sum()
        return None if points == commas else "point" if points > commas else "comma"

    def ambiguous(self) -> list[str]:
        """The texts such as 1,234, whose value depends on the mark."""
        both = where(self.texts, self.with_point & self.with_comma)
        return list(both.filter(pc.match_substring_regex(both, "[.,]")).to_pylist())

    def values(self, mark: Mark) -> Floats:
        """NaN for a word. A text that can be read only one way is read that way, whatever `mark` is."""
        by_comma = self.with_comma if mark == "comma" else self.with_comma > self.with_point
        values = np.full(len(self.texts), np.nan)
        for chosen, thousands in (by_comma, "."), (self.with_point > by_comma, ","):
            digits = where(self.texts, chosen)
            for separator in f"{thousands} '\u2019":
                digits = pc.replace_substring(digits, separator, "") if has_character(digits, separator) else digits
            values[chosen] = floats(pc.replace_substring(digits, ",", "."))
        bounds = np.flatnonzero(self.sides * np.isfinite(values))
        values[bounds] += self.sides[bounds] * BOUND_STEP * np.where(values[bounds], np.abs(values[bounds]), 1)
        return values


def plain_numbers(column: Array) -> Floats | None:
    """The quick way through a column of numbers as programs write them. None where a closer look is needed."""
    sample = column[:SAMPLED_CELLS].drop_null()
    if all(_SMALL.fullmatch(text) for text in sample.to_pylist()) and has_character(column, "."):
        return None
    try:
        floats(sample)  # a cast that fails is slow to say so
        return floats(column)
    except pa.ArrowInvalid:
        return None


def has_padded_codes(texts: Array, values: Floats) -> bool:
    """Whether whole numbers are written like 007, which is a code and not an amount."""
    if has_fraction(values[:SAMPLED_CELLS]):
        return False
    suspects = (first_bytes(texts) == ord("0")) & (values != 0)
    return bool(suspects.any() and matches(where(texts, suspects), r"0\d+").all())


def main_unit(levels: Levels) -> str:
    """The unit, currency or percent sign that most cells with a digit have; nothing if most have none."""
    sampled = np.arange(0, len(levels), len(levels) // SAMPLED_LEVELS + 1)
    sample = levels.texts.take(from_numpy(sampled))
    if matches(sample, _BARE).all():
        return ""
    cells: Counter[str] = Counter()
    for text, count in zip(pc.utf8_normalize(sample, "NFKC").to_pylist(), levels.counts[sampled], strict=True):
        if found := _WITH_UNIT.fullmatch(text) or (len(levels) >= MANY_VALUES and _WITH_LETTERS.fullmatch(text)):
            cells[found[1].strip()] += count
        elif any(map(str.isdigit, text)):
            cells[next(filter(_is_sign, text), "")] += count
    return next((unit for unit, count in cells.items() if 2 * count > cells.total() and "\\" not in unit), "")


def _is_sign(unit: str) -> bool:
    return unit == "%" or (len(unit) == 1 and unicodedata.category(unit) == "Sc")


def _fit_unit(texts: Array, unit: str) -> Flags:
    """A bare number is in the column's unit, except among percentages, where 5 may be 5% or 500%."""
    if unit == "%":
        return matches(texts, r".*%\)?|[0.,]+")
    if _is_sign(unit):
        return ~matches(pc.replace_substring(texts, unit, ""), r".*[\p{Sc}%].*")
    return ~matches(texts, ".*%") if has_character(texts, "%") and "%" not in unit else np.ones(len(texts), np.bool_)
