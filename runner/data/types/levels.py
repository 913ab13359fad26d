"""A column as its distinct texts and a code for each row, so that slow work is done once for each text."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from runner.data.arrow import Array, flags, text_array, to_numpy, where
from runner.data.raw_table import SPACES
from runner.data.types.missing import BLANKS, are_missing
from runner.data.types.stored import as_text

EXACT_SINGLES = 2**24
TRUTH = {"true": "True", "false": "False"}
_BLANKS = text_array(BLANKS)


@dataclass(frozen=True, eq=False)
class Levels:
    """`texts` are in order of first appearance, so that renaming them changes no code. A code of -1 is a blank."""

    codes: Ints
    texts: Array

    @classmethod
    def of(cls, column: Array) -> "Levels":
        raw = cls.encode(column)
        levels, trimmed = raw, pc.utf8_trim(as_text(raw.texts), SPACES)
        if not trimmed.equals(raw.texts):
            merged = cls.encode(trimmed)
            levels = cls(raw.codes if len(merged) == len(raw) else raw.spread(merged.codes, -1), merged.texts)
        levels = levels.without(flags(pc.is_in(levels.texts, _BLANKS)))
        if flags(pc.string_is_ascii(levels.texts)).all():
            return levels
        return levels.renamed([unicodedata.normalize("NFC", text) for text in levels.names])

    @classmethod
    def encode(cls, column: Array) -> "Levels":
        """Of the cells just as they are."""
        encoded = column.dictionary_encode()
        encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
        return cls(to_numpy(encoded.indices, np.int32, -1), encoded.dictionary)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def names(self) -> list[str]:
        return list(self.texts.to_pylist())

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self) + 1)[1:]

    @cached_property
    def is_missing_word(self) -> Flags:
        return are_missing(self.texts)

    @property
    def values(self) -> Floats:
        """The codes as a table holds them, in half the memory where that loses nothing."""
        values: Floats = self.codes.astype(np.float32 if len(self) <= EXACT_SINGLES else np.float64)
        values[self.codes < 0] = np.nan
        return values

    def spread(self, by_level: NDArray[Any], blank: float) -> NDArray[Any]:
        """A value for each row from one for each level."""
        return np.append(by_level, np.array(blank, by_level.dtype))[self.codes]

    def without(self, dropped: Flags) -> "Levels":
        if not dropped.any():
            return self
        return Levels(self.spread(np.where(dropped, -1, np.cumsum(~dropped) - 1), -1), where(self.texts, ~dropped))

    def renamed(self, names: Sequence[str]) -> "Levels":
        """Levels given the same name become one."""
        if names == self.names:
            return self
        merged = self.encode(text_array(names))
        return Levels(self.spread(merged.codes, -1), merged.texts)

    def canonical(self) -> "Levels":
        """Without what differs between the programs that save one table: TRUE or True, 12.0 or 12, the spaces."""
        names = list(map(plainly_spaced, self.names))
        if all(name.lower() in TRUTH for name in names):
            return self.renamed([TRUTH[name.lower()] for name in names])
        if all(name.removesuffix(".0").removeprefix("-").isdecimal() for name in names):
            return self.renamed([name.removesuffix(".0") for name in names])
        return self.renamed(names)

    def case_clash(self) -> tuple[str, str] | None:
        """Two levels that differ only by case, if there are any."""
        first: dict[str, str] = {}
        for name in self.names:
            if (other := first.setdefault(loosely(name), name)) != name:
                return other, name
        return None

    def case_merged(self) -> "Levels":
        """Each level takes its commonest spelling."""
        commonest: dict[str, str] = {}
        for code in np.argsort(-self.counts, kind="stable"):
            commonest.setdefault(loosely(self.names[code]), self.names[code])
        return self.renamed([commonest[loosely(name)] for name in self.names])


def plainly_spaced(text: str) -> str:
    """A no-break space looks like any other."""
    return text.replace("\xa0", " ").replace("\u202f", " ")


def loosely(text: str) -> str:
    """Without the slips of typing that go with case: full-width letters, doubled spaces, a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")
