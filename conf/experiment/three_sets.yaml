# @package _global_
# One set of rows to fit, one to choose k, and a final one to measure the choice.
defaults:
  - override /data: breast_cancer
  - override /estimator: holdout
  - override /assessment: final_set
