"""Numbers as people write them: decimal commas, thousands marks, currencies, units, accountants' negatives."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.core.arrays import Flags, Floats
from runner.data.arrow import Array, first_bytes, floats, has_character, matches, where
from runner.data.matrix import has_fraction

Mark = Literal["point", "comma"]

SAMPLED_CELLS = 64
# A unit is a word after a space, or one of these; so 9th and 2B stay labels.
_WITH_UNIT = re.compile(r"[-+]?[\d.,' ]*\d( [^\d\s.,+-][^\s]{0,11}|°[CF]?|[kmµ]g|[kcm]m|ml|ms|lbs?|kWh?|[kMG]B)")
_SMALL = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})?|0")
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

    @classmethod
    def of(cls, texts: Array, unit: str | None = None) -> "Numerals":
        if not matches(texts, r"-?[\d.,]*|[A-Za-z/ ]*").all():
            texts = pc.utf8_normalize(texts, "NFKC")
            if unit:
                texts = pc.replace_substring_regex(texts, rf" ?\Q{unit}\E$", "")
            for pattern, replacement in _TIDYING:
                texts = pc.replace_substring_regex(texts, pattern, replacement)
        return cls(texts, matches(texts, _grammar(".", ",")), matches(texts, _grammar(",", ".")))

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
            digits = pc.replace_substring_regex(where(self.texts, chosen), rf"[{thousands} '\x{{2019}}]", "")
            values[chosen] = floats(pc.replace_substring(digits, ",", "."))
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


def common_unit(texts: Array) -> str | None:
    """The unit that follows most of the numbers, as in 12 kg."""
    sample = pc.utf8_normalize(texts[:SAMPLED_CELLS], "NFKC").to_pylist()
    units = Counter(found[1].strip() for text in sample if (found := _WITH_UNIT.fullmatch(text)))
    if len(units) != 1:
        return None
    unit, count = units.popitem()
    return unit if 2 * count > len(sample) and unit != "%" and "\\" not in unit else None
