# The mean precision over all levels of recall, for a rare class. The stored error is 1 less that.
_target_: runner.study.metrics.options.NamedLoss
name: average_precision
