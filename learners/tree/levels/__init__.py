"""Nominal columns of many levels, which a tree may use only as far as rows of one level predict one another.

A search over groupings of many levels always finds one that fits its own rows, so its gain, its leaves and its pruning
are all misled. Before a tree is grown, each such column is therefore judged by pairs of distinct rows that share a
level. Without evidence it is left out. With evidence, few levels go to the exact search. Many are put in order, and
each training row takes the rank that the other rows give its level. A cut of those ranks is a set of levels, and earns
only what it would on new rows.
"""
