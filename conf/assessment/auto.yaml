# Nested cross-validation on small tables, with fewer folds if fits are slow; otherwise bbc.
_target_: runner.study.design.assessments.AutomaticAssessment
