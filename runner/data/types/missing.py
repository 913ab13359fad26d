"""The one list of what stands for a missing value."""

import re

import numpy as np

from learners.core.arrays import Flags
from runner.data.arrow import Array, matches

# Missing in any column.
BLANKS = ("", "?", "#N/A")
# The others are missing among numbers and dates only: elsewhere NA is a country and None a diagnosis.
# These are answers that people give, so among class codes they are one more class.
ANSWERS = "(?i:none|nil|unknown)"
# Python and Arrow both read this pattern.
_MISSING = re.compile(
    rf"(?i:n[./]?[ad]\.?|[+-]?nan|nat|<na>|\\n|\(?(?:null|blank|missing|{ANSWERS})\)?)"
    "|[-.?*\u2013\u2014]*"
    "|#[A-Za-z\u00c0-\uffff/0]+[!?]?|#+"  # a spreadsheet's errors, in any language
)
FEW_TEXTS = 100  # which Python matches sooner than Arrow compiles the pattern


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def are_missing(texts: Array) -> Flags:
    if len(texts) <= FEW_TEXTS:
        return np.fromiter(map(is_missing, texts.to_pylist()), np.bool_)
    return matches(texts, _MISSING.pattern)
