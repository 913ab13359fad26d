"""Ranks finished runs and tests their differences."""
