# The share of wrong answers for classes; squared error for numbers.
_target_: runner.study.metrics.options.NamedLoss
name: auto
