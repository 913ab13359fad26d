"""The keys that hold a file name, a column name or other free text, where 1.10 is not 1.1 and [a] is not a list."""

import re
from collections.abc import Sequence

TEXT_KEYS = frozenset(
    {"path", "target", "positive", "sheet", "separator", "encoding", "group", "time", "weight"}
    | {"uri", "experiment", "address"}
)
TEXT_LIST_KEYS = frozenset({"ignore", "keep", "nominal", "numeric", "text", "missing"})
# These cannot be unset, so here even `null` is a name.
NEVER_NULL_KEYS = frozenset({"path", "target"})
# Outside `data` these are numbers or switches, as selection.weight is.
_ONLY_UNDER_DATA = frozenset({"positive", "weight", "text"})
# What lies under this key is for a library, to which the same words may mean anything.
_LIBRARY_KEY = "estimator"


def holds_text(parents: Sequence[object], key: object) -> bool:
    """`parents` are the keys that it lies under, the outermost first."""
    if _LIBRARY_KEY in parents or (key in _ONLY_UNDER_DATA and list(parents[-1:]) != ["data"]):
        return False
    return key in TEXT_KEYS | TEXT_LIST_KEYS


def as_key(text: str) -> str | int:
    """The key of a mapping is often a label, so it is a number only if that loses nothing of how it was typed."""
    return int(text) if re.fullmatch(r"0|-?[1-9][0-9]*", text) else text
