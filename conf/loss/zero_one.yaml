# The share of wrong answers.
_target_: runner.study.metrics.options.NamedLoss
name: zero_one
