# Gradient-boosted trees from LightGBM, read after each number of rounds.
_target_: learners.boosting.learner.GradientBoosting
rounds: 200  # the end of the default range, which widens itself; auto stops where held-out rows stop gaining
learning_rate: 0.1
leaves: 12  # in each tree
min_leaf: 20  # lowered to a twentieth of the rows on a small table
column_share: 1.0  # of the columns, drawn anew for each tree
random_thresholds: false  # try one random threshold for each column, which gives smoother models
penalty: 1.0  # on the square of each leaf's value
