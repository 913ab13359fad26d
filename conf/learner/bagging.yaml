# Trees on bootstrap samples, averaged. Try: bestk learner=bagging family=member_size
_target_: learners.ensembles.learner.Bagging
members: 200  # the most that family=members tries; the number that family=member_size uses
max_depth: null  # null grows each member in full
criterion: gini  # gini or entropy
min_leaf: 1
