# Cross-validation, shuffled. Try: bestk estimator=kfold estimator.folds=5 estimator.repeats=10
_target_: runner.study.resampling.kfold.KFold
folds: 10
repeats: auto  # 5 up to 2,000 rows, falling to 1 above 5,000
stratified: true  # each fold gets its share of each class
