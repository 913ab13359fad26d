# Predicts the amount that a share of the rows stay below. Try: bestk data=diabetes loss=quantile loss.level=0.9
_target_: runner.study.metrics.options.Quantile
level: 0.5
