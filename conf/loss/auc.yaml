# How often a row of the positive class is ranked above one of the others. The stored error is 1 less that.
_target_: runner.study.metrics.options.NamedLoss
name: auc
