# @package _global_
# A sweep: how near each way of resampling comes to the true error of the LED digits.
defaults:
  - override /data: led

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      estimator: holdout,split_half,kfold,bootstrap
