"""The one exception that reaches a user as a message rather than a traceback."""

import difflib
from collections.abc import Iterable

LISTED_CHOICES = 40


class BestkError(ValueError):
    """Something that the user can put right. The message names the cause and the cure."""


def suggest(given: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest valid choice, then the list."""
    names = list(choices)
    by_folded_name = {name.casefold(): name for name in names}
    nearest = difflib.get_close_matches(given.casefold(), by_folded_name, n=1, cutoff=0.5)
    hint = f"Did you mean '{by_folded_name[nearest[0]]}'? " if nearest else ""
    rest = f" and {len(names) - LISTED_CHOICES} more" if len(names) > LISTED_CHOICES else ""
    return f"{hint}Choices: {', '.join(names[:LISTED_CHOICES])}{rest}."
