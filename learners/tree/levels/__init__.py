"""How trees apply the principle of `learners.levels`.

A search over groupings of many levels always finds one that fits its own rows, so its gain, its leaves and its pruning
are all misled. With evidence, few levels go to the exact search. Many are put in order, and each training row takes the
rank that the other rows give its level. A cut of those ranks is a set of levels, and earns only what it would on new
rows.
"""
