# Mean absolute error.
_target_: runner.study.metrics.options.NamedLoss
name: absolute
