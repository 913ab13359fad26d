"""The exact tree kernel, shared by every tree learner and ensemble.

Numba does not notice an edit to a function that a cached kernel calls from another file: after one, delete the
`__pycache__` folders under `learners`.
"""
