"""Runs experiments: configuration in, a run folder out."""
