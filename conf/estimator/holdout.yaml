# One test set: random rows, or the latest with data.time. Try: bestk estimator=holdout estimator.test_fraction=0.5
_target_: runner.study.resampling.holdout.Holdout
test_fraction: 0.3333333333333333
gap: 0  # with data.time, the time steps left out before the scored rows, or a duration such as 30d
