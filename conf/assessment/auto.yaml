# Nested cross-validation on small tables with cheap fits, otherwise bbc.
_target_: runner.study.assessment.Automatic
