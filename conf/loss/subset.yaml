# For several labels: the share of rows with any label wrong.
_target_: runner.study.metrics.options.NamedLoss
name: subset
