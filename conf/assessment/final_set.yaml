# Three sets: rows set aside judge the model, which never sees them. Gives an exact interval.
_target_: runner.study.design.assessments.FinalSet
fraction: 0.25  # of the rows: assessment.fraction=0.2
