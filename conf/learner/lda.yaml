# Linear discriminant analysis with a shrunken covariance, for classes.
_target_: learners.lda.Lda
