"""The `estimator` options, a file for each. Splits depend on the data, the settings and the seed alone."""
