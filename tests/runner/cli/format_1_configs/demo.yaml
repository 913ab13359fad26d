data:
  _option_: led
  name: led
  target: digit
  rows: 200
  noise_columns: 17
  flip: 0.1
learner:
  _option_: tree
  criterion: entropy
  nominal_splits: subsets
  min_leaf: 1
  pruning_fraction: 0.333
family:
  name: pruned
  values: null
estimator:
  _option_: kfold
  folds: 10
  repeats: auto
  stratified: true
selection:
  _option_: min
assessment:
  _option_: auto
loss:
  _option_: auto
  name: auto
executor:
  _option_: threads
tracking:
  _option_: mlflow
  uri: null
  experiment: bestk
  timeout: 8.0
seed: 0
n_jobs: null
