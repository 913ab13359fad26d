# Bootstrap bias correction: the choice is repeated on redrawn rows, with no refits.
_target_: runner.study.design.assessments.BiasCorrection
