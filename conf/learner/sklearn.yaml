# Any scikit-learn estimator or pipeline; here logistic regression. Copy this file for your own.
_target_: learners.scikit.own.ScikitLearn
estimator:
  _target_: sklearn.linear_model.LogisticRegression  # installed, or in a .py file of the working folder
parameter: C  # the one that is k; in a pipeline, step__name
values: [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]
simpler: lower  # lower or higher
inputs: scaled  # scaled or unscaled: numbers with nothing missing; frame: the columns as they were read
