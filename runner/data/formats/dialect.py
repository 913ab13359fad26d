"""How delimited text separates and quotes its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from runner.data.formats.text import SEPARATORS
from runner.data.options import SEPARATOR_NAMES, FileOptions
from runner.data.raw_table import fold
from runner.data.types.missing import is_missing

SNIFFED_LINES = 50
SNIFFED_CHARACTERS = 2000  # of each line
OWN_SEPARATOR = "\x1f"  # no text holds it: it stands in for the gaps of aligned text, and for no separator at all

_GAP = re.compile(r"[ \t]+")
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
_ALIGNED_NUMBERS = re.compile(r"\d\.?  +[-+.]?\d")


@dataclass(frozen=True)
class Dialect:
    separator: str
    has_quotes: bool  # or else a quote is a character like any other
    is_padded: bool = False  # spaces stand between the separator and a quote
    gap: re.Pattern[str] | None = None  # what separates the cells of aligned text

    @classmethod
    def of(cls, lines: list[str], options: FileOptions, expected: Sequence[str]) -> "Dialect":
        separator, has_quotes = _detected(lines, SEPARATOR_NAMES.get(options.separator, options.separator), expected)
        has_quotes = has_quotes if options.quotes == "auto" else options.quotes
        if separator != " ":
            return cls(separator, has_quotes, has_quotes and any(f'{separator} "' in line for line in lines))
        # Cells may hold single spaces, where wide gaps alone give every line as many of them.
        body = [line.strip() for line in lines[len(lines) // 3 :] if line.strip()]
        by_wide_gaps = {len(_WIDE_GAP.split(line)) for line in body}
        has_wide_gaps = len(by_wide_gaps) == 1 and by_wide_gaps != {1} and not any('"' in line for line in body)
        is_uneven = len({len(line.split()) for line in [*body, *lines[:1]]}) > 1
        return cls(OWN_SEPARATOR, has_quotes, gap=_WIDE_GAP if has_wide_gaps and is_uneven else _GAP)

    @cached_property
    def _quoted_cell(self) -> re.Pattern[str]:
        before = " \t" if self.gap else re.escape(self.separator)
        padding = " *" if self.is_padded else ""
        return re.compile(rf'(?<![^\r\n{before}]){padding}("(?:[^"]+|"")*+(?:"|\Z))' if self.has_quotes else "((?!))")

    def strict(self, text: str) -> str:
        """With one character between two cells and none before a quote, as the parser expects."""
        if self.gap is None:
            return self._quoted_cell.sub(r"\1", text) if self.is_padded else text
        parts = self._quoted_cell.split(re.sub(r"(?<![^\r\n])[ \t]+|(?<![ \t])[ \t]+(?![^\r\n])", "", text))
        parts[::2] = [self.gap.sub(OWN_SEPARATOR, part) for part in parts[::2]]
        return "".join(parts)

    def ends_in_quotes(self, text: str) -> bool:
        is_odd = '"' in text and np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord('"')) % 2 == 1
        return is_odd and any(cell[1].count('"') % 2 for cell in self._quoted_cell.finditer(text))  # 5" opens none

    def bare_gaps(self, body: str) -> list[str]:
        """R and databases quote all text, and leave their word for missing bare: "NA" is a country, and NA is not."""
        parts = self._quoted_cell.split(body)
        is_needless = re.compile(r'"[^\W\d][\w .-]*"').fullmatch
        bare = re.split(rf"[\r\n{re.escape(self.separator)}]", "".join(parts[::2]))
        words = {cell for cell in bare if re.match(r"[^\W\d]|\\", cell)} - {"TRUE", "FALSE", "Inf"}
        return sorted({"NA", *words}) if any(map(is_needless, parts[1::2])) and all(map(is_missing, words)) else []


def _detected(lines: list[str], given: str, expected: Sequence[str]) -> tuple[str, bool]:
    """The separator, and whether quotes enclose cells."""
    import clevercsv  # slow to import, and other formats do without it

    filled = [line[:SNIFFED_CHARACTERS].strip(" \r\n") for line in lines[:SNIFFED_LINES] if line.strip()]
    if given == "auto" and filled and (declared := re.fullmatch(r'(?i)"?sep=(.)"?[,;]*', filled[0])):
        given = declared[1]
    # The detector takes every space for a separator, so it is shown one for each gap.
    sample = "".join(re.sub(_GAP if _ALIGNED_NUMBERS.search(line) else " +", " ", line) + "\n" for line in filled)
    candidates = [given] if given != "auto" else _possible_separators(filled, expected)
    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    separator = given if given != "auto" else (dialect and dialect.delimiter) or OWN_SEPARATOR
    # CSV is defined with quotes. Other text may have none, which shows once a cell begins with one.
    shows_quotes = re.search(rf'(?m)(?:^|{re.escape(separator)})"', sample) and separator not in ",;"
    return separator, not (shows_quotes and dialect and dialect.quotechar != '"')


def _possible_separators(lines: list[str], expected: Sequence[str]) -> list[str]:
    """Those that set a known name apart in some line, as the file's separator does in the header; or else any."""
    names = set(map(fold, expected[:1]))
    if lines and {fold(lines[0].strip('"'))} == set(map(fold, expected)):
        return []

    def sets_apart(separator: str) -> bool:
        cells = (cell for line in lines if separator in line for cell in line.split(separator))
        return any(fold(cell.strip(' "')) in names for cell in cells)

    return list(filter(sets_apart, SEPARATORS)) or [*SEPARATORS, " "]
