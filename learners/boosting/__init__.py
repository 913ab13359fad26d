"""Gradient boosting. LightGBM grows the trees, and they are kept as plain arrays of our own."""
