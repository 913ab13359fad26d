"""Learners: each fits a whole family of models to one sample."""
