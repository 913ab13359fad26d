"""Nominal columns of many levels. A column is believed only as far as separate rows of one level predict one another.

A learner with a free number for each level always finds some that fit its own rows, whether or not the levels mean
anything. So inside each training part a column is first judged by pairs of separate rows that share a level. If they do
not agree, it is left out. If they do, a few levels are used as they are. Many are replaced by their shrunken effects,
which a training row learns from other rows only, so that they look no better to the learner than they will on new rows.

`columns` says what is judged, `examples` which rows are separate, `responses` what they may agree on, and `agreement`
and `scoring` how far they do. What else the levels are tested on, and how effects reach a learner, is particular to the
trees (`learners.tree.levels`) and to the learners that encode columns (`learners.fitting.many_levels`).
"""
