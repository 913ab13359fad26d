# Any scikit-learn estimator, installed or in a file of the working folder. Pick it with learner=my_estimator
_target_: bestk.ScikitLearn
estimator:
  _target_: sklearn.linear_model.LogisticRegression
  max_iter: 1000
parameter: C
values: [0.001, 0.01, 0.1, 1, 10, 100]
simpler: lower
