"""Learners that predict from the training rows near a new one."""
