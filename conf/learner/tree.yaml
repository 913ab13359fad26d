# A binary tree for classes or numbers. Try: bestk learner.criterion=gini family=depth
_target_: learners.tree.learner.Tree
criterion: entropy  # gini, entropy, gain_ratio or c45; regression always uses squared error
nominal_splits: subsets  # subsets: two branches; levels: a branch for each value
min_leaf: auto  # rows in a leaf: 1, or 5 where a regression tree uses a column of many levels
pruning_fraction: 0.333  # the rows that family=reduced_error holds out
search_leaves: 32  # family=searched searches trees of up to this size; larger ones are greedy
search_width: 8  # the splits that it tries at the root; all tries every tree, on tiny tables
