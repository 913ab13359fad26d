# lda: k is the shrinkage of the covariance, from 0 to 1; more is simpler.
name: shrinkage
values: null  # set k by hand: 'family.values=[0,0.1,0.5]'
