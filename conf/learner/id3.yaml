# Information gain, with a branch for each value. Try: bestk learner=id3 learner.criterion=gain_ratio
_target_: learners.tree.learner.ID3
criterion: entropy  # gini, entropy, gain_ratio or c45
nominal_splits: levels  # subsets: two branches; levels: a branch for each value
min_leaf: 1
pruning_fraction: 0.333  # the rows that family=reduced_error holds out
search_leaves: 32  # family=searched searches trees of up to this size; larger ones are greedy
search_width: 8  # the splits that it tries at the root; all tries every tree, on tiny tables
