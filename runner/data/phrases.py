"""Pieces of the reader's messages."""

from collections.abc import Iterable

import numpy as np

QUOTED_CHARACTERS = 40


def quote(text: object) -> str:
    """A user's cell, short enough for a message."""
    text = str(text)
    return f"'{text}'" if len(text) <= QUOTED_CHARACTERS else f"'{text[:QUOTED_CHARACTERS]}...'"


def listing(items: Iterable[str], most: int = 5, total: int = 0) -> str:
    """Give the `total` where `items` are only the first of them."""
    listed = list(items)
    n_more = max(total, len(listed)) - most
    return ", ".join(listed[:most]) + (f" and {n_more:,} more" if n_more > 0 else "")


def shown_value(value: float, is_date: bool) -> str:
    """A date is held as seconds since 1970."""
    return str(np.datetime64(int(value // 86400), "D")) if is_date else f"{value:g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
