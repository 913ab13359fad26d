"""Rows that are written more than once. A copy on each side of a split is an answer seen in advance."""

from runner.data.repeats.groups import group_repeats

__all__ = ["group_repeats"]
