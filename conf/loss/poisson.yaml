# For counts: the Poisson deviance. Predictions are rates, and always above 0.
_target_: runner.study.metrics.options.NamedLoss
name: poisson
