"""Runs that differ only in how they estimate the error."""
