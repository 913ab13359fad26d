"""Predictors on disk, as plain data."""

from learners.store.folder import load_predictor, save_predictor

__all__ = ["load_predictor", "save_predictor"]
