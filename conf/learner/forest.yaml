# A random forest. Try: bestk learner=forest learner.columns_tried=2
_target_: learners.ensembles.learner.Forest
members: 200  # the most that family=members tries; the number that family=member_size uses
max_depth: null  # null grows each member in full
criterion: gini  # gini or entropy
min_leaf: 1
columns_tried: null  # at each node; null is the square root of the columns, or a third of them in regression
