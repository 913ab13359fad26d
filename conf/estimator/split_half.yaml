# Two halves, swapped and averaged.
_target_: runner.study.estimators.SplitHalf
repeats: 1  # 5 gives 5 x 2 cross-validation
