# @package _global_
# Apparent, estimated and true error against the size of the tree, on 200 noisy LED digits.
defaults:
  - override /data: led
  - override /learner: tree
  - override /family: pruned
  - override /estimator: auto
