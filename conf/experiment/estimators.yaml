# @package _global_
# A sweep: how near each way of resampling comes to the true error of the LED digits.
# For each one's bias, scatter and regret, try: bestk experiment=estimators 'seed=range(20)'
defaults:
  - override /data: led

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      estimator: holdout,split_half,kfold,bootstrap
