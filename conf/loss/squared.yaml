# Mean squared error.
_target_: runner.study.loss_choices.NamedLoss
name: squared
