# @package _global_
# A study: the options and keys that belong together. Run it with experiment=my_study
defaults:
  - override /data: wine  # change to my_table
  - override /learner: tree
  - override /selection: one_se

estimator:
  folds: 5
