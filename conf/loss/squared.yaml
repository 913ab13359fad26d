# Mean squared error.
_target_: runner.study.metrics.options.NamedLoss
name: squared
