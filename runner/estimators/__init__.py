"""`bestk.Classifier` and `bestk.Regressor`: a whole study behind scikit-learn's `fit`."""
