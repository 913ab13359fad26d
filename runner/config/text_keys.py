"""The keys that hold a file name, a column name or other free text, where 1.10 is not 1.1 and [a] is not a list."""

import re

TEXT_KEYS = frozenset(
    {"path", "target", "sheet", "separator", "encoding", "group", "time", "uri", "experiment", "address"}
)
TEXT_LIST_KEYS = frozenset({"ignore", "keep", "nominal", "numeric", "missing"})
# These cannot be unset, so here even `null` is a name.
NEVER_NULL_KEYS = frozenset({"path", "target"})
# What lies under this key is for a library, to which the same words may mean anything.
LIBRARY_KEY = "estimator"


def as_key(text: str) -> str | int:
    """The key of a mapping is often a label, so it is a number only if that loses nothing of how it was typed."""
    return int(text) if re.fullmatch(r"0|-?[1-9][0-9]*", text) else text
