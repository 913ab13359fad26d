# The mean of each class's error rate, so that a rare class counts as much as a common one.
_target_: runner.study.metrics.options.NamedLoss
name: balanced
