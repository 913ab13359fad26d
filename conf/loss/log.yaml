# Minus the natural logarithm of the probability given to the true class.
_target_: runner.study.metrics.options.NamedLoss
name: log
