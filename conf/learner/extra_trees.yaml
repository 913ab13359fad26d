# Extremely randomised trees. Try: bestk learner=extra_trees learner.min_leaf=3
_target_: learners.ensembles.learner.ExtraTrees
members: 200  # the most that family=members tries; the number that family=member_size uses
max_depth: null  # null grows each member in full
criterion: gini  # gini or entropy
min_leaf: 1
columns_tried: null  # at each node; null is the square root of the columns, or all of them in regression
