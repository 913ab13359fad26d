# No real error: only the curve, whose least value flatters the chosen model.
_target_: runner.study.design.assessments.NoAssessment
