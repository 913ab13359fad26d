# Mean absolute error.
_target_: runner.study.loss_choices.NamedLoss
name: absolute
