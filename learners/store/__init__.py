"""Predictors on disk, as plain data."""

from learners.store.folder import load_predictor, own_code_files, save_predictor

__all__ = ["load_predictor", "own_code_files", "save_predictor"]
