# AdaBoost (SAMME) on small trees. For stumps: bestk learner=adaboost learner.max_depth=1
_target_: learners.ensembles.learner.AdaBoost
members: 200  # the most that family=members tries at first; the number that family=member_size uses
max_depth: null  # null leaves room for two leaves a class
