"""Rows that are written more than once. A copy on each side of a split is an answer seen in advance."""

from runner.data.repeats.copies import Repeats
from runner.data.repeats.groups import group_repeats, joined, renumbered

__all__ = ["Repeats", "group_repeats", "joined", "renumbered"]
