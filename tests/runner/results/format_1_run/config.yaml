data:
  _option_: file
  sheet: null
  header: auto
  separator: auto
  encoding: auto
  decimal: auto
  dates: auto
  target: y
  task: auto
  ignore: []
  keep: []
  nominal: []
  numeric: []
  group: null
  time: null
  duplicates: auto
  case: auto
  path: patients.csv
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
  _option_: none
seed: 0
n_jobs: null
