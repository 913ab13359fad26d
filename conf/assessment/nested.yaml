# Nested cross-validation: the whole tuning is repeated without the rows that judge it.
_target_: runner.study.design.assessments.Nested
folds: 20  # outer folds; fewer train on fewer rows, and so overstate the error
inner_folds: 5  # the most that kfold uses inside each outer fold, under repeats: auto
