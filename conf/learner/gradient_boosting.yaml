# Gradient-boosted trees, read after each number of rounds.
_target_: learners.scikit.gradient_boosting.GradientBoosting
rounds: 200  # the end of the default range, which widens itself
learning_rate: 0.1
leaves: 12  # in each tree
min_leaf: 20  # lowered to a twentieth of the rows on a small table
