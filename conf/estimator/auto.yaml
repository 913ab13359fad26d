# Cross-validation or, with data.time, time-ordered windows. Try: bestk estimator.folds=5
_target_: runner.study.resampling.automatic.AutomaticEstimator
folds: auto  # 10; learner=auto takes fewer
repeats: auto  # of cross-validation: 5 up to 2,000 rows, falling to 1 above 5,000
stratified: true  # each fold gets its share of each class
test_fraction: null  # with data.time, the share of the latest rows that the windows cover; null is 0.5
gap: 0  # with data.time, the time steps left out before the scored rows, or a duration such as 30d
