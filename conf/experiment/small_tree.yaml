# @package _global_
# The smallest searched tree within one standard error of the best: rules that people can read.
defaults:
  - override /data: breast_cancer
  - override /learner: tree
  - override /family: searched
  - override /selection: one_se
