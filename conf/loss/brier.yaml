# The squared distance between the probabilities and what happened.
_target_: runner.study.metrics.options.NamedLoss
name: brier
