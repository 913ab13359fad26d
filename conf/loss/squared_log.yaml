# For skewed amounts such as prices: squared error of log(1 + amount), so that misses count in proportion.
_target_: runner.study.metrics.options.NamedLoss
name: squared_log
