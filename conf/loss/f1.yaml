# F1, at a threshold that is chosen out of sample and stored with the model. The stored error is 1 less that.
_target_: runner.study.metrics.options.NamedLoss
name: f1
