"""Naive Bayes on the k best columns."""
