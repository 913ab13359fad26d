"""Users' text stays text, wherever it is shown."""

import re

# Control codes, line separators, direction overrides, and the surrogates that stand for a file name's stray bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_SIGNED_NUMBER_OR_SIGNS = re.compile(r"[+-](\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?%?|[+-]+")


def printable(text: str) -> str:
    """One line that cannot drive a terminal: what would is spelt out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def shorten(text: str, width: int) -> str:
    """Printable, and at most `width` characters. The middle goes, since names often differ only at their ends."""
    text = printable(text)
    if len(text) <= width:
        return text
    tail = (width - 3) // 3
    return f"{text[: width - 3 - tail]}...{text[len(text) - tail :]}"


def spreadsheet_text(text: str) -> str:
    """A cell that a spreadsheet will not run as a formula. Labels such as -1 and + are harmless, and are kept."""
    if _FORMULA_START.match(text) and not _SIGNED_NUMBER_OR_SIGNS.fullmatch(text):
        return f"'{text}"
    return text
