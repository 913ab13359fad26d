# C4.5, with pessimistic pruning. Weka's J48 is: bestk learner=c45 'family.values=[0.25]'
_target_: learners.tree.learner.C45
criterion: c45  # gain ratio among the splits of at least average gain
nominal_splits: levels  # subsets: two branches; levels: a branch for each value
min_leaf: 2
pruning_fraction: 0.333  # the rows that family=reduced_error holds out
search_leaves: 32  # family=searched searches trees of up to this size; larger ones are greedy
search_width: 8  # the splits that it tries at the root; all tries every tree, on tiny tables
