# linear: k is the strength of the penalty on the coefficients; more is simpler.
name: penalty
values: null  # set k by hand: 'family.values=[0.001,0.01,0.1]'
