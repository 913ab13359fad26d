# The share of wrong answers for classes; squared error for numbers; hamming for several labels.
_target_: runner.study.metrics.options.NamedLoss
name: auto
