# The simplest k within one standard error of the least error.
_target_: runner.study.search.selection.OneSE
factor: 1.0  # standard errors: selection.factor=0.5
