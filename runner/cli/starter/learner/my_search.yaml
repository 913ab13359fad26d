# Several learners on shared splits: one model, and an error that covers the choice. Pick it with learner=my_search
defaults:
  - search  # start from the built-in learner=search

candidates:
  - knn
  - my_estimator
  - {_option_: tree, min_leaf: [1, 5]}  # a list stands for a grid
