# The share of wrong answers.
_target_: runner.study.loss_choices.NamedLoss
name: zero_one
