# Later rows scored window by window, from the past alone. Needs data.time=COLUMN, which by itself selects it.
_target_: runner.study.resampling.time_ordered.TimeOrdered
folds: 10  # windows
test_fraction: 0.5  # the latest share of the rows, which the windows cover
gap: 0  # the time steps left out before the scored rows, or a duration such as 30d
