"""Distributions whose true error is known."""
