"""The best tree found of each size, by dynamic programming over several splits of the upper nodes.

`search` tries the splits that `candidates` proposes, and grows a greedy tree under each branch. `recurrence` gives the
least loss of each size, `members` reads off the trees that reach it, and `path` predicts with them. `family` adds the
greedy trees that are larger.
"""
