# Two halves, swapped and averaged.
_target_: runner.study.resampling.split_half.SplitHalf
repeats: 1  # 5 gives 5 x 2 cross-validation
