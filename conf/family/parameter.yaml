# Your own scikit-learn estimator: k is the value of learner.parameter.
name: parameter
values: null  # set k by hand: 'family.values=[0.1,1,10]'
