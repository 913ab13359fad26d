# The best model that bestk can make: a weighted mean of the learners below. Try: bestk data=wine learner=auto
_target_: runner.study.ensemble.auto.Auto
effort: standard  # quick, standard or thorough
candidates:  # the slowest first, so that the threads finish together
  - {_option_: gradient_boosting, rounds: auto, penalty: 0.1, learning_rate: 0.08, leaves: 39, min_leaf: 3, random_thresholds: true}
  - {_option_: gradient_boosting, rounds: auto, penalty: 0.1, learning_rate: 0.08, leaves: 31, column_share: 0.5}
  - {_option_: gradient_boosting, rounds: auto, penalty: 0.1, leaves: 6, min_leaf: 5, column_share: 0.7}
  - {_option_: svm, epsilon: 0.2, family: {values: [3]}}
  - {_option_: svm, epsilon: 0.2, gamma: 0.01, family: {values: [10]}}
  - {_option_: extra_trees, family: {values: [30]}}
  - linear
  - {_option_: knn, family: {values: [1, 3, 5, 10, 20, 40]}}
  - tree
most_rows: {svm: 8000, knn: 20000, extra_trees: 40000}  # a quarter of these when quick, and 8 times when thorough
