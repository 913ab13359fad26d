# For several labels: the share of labels that are wrong.
_target_: runner.study.metrics.options.NamedLoss
name: hamming
