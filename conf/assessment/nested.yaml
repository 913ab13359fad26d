# Nested cross-validation: the whole tuning is repeated without the rows that judge it.
_target_: runner.study.assessment.Nested
folds: 10  # outer folds
