"""Ensembles of our own trees, which share one sort of the columns."""
