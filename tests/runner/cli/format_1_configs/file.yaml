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
  path: t.csv
learner:
  _option_: committee
  members:
  - _option_: tree
    criterion: entropy
    nominal_splits: subsets
    min_leaf: 1
    pruning_fraction: 0.333
  - _option_: knn
  - _option_: naive_bayes
  - _option_: lda
  - _option_: polynomial
    max_products: 300
  combine: mean
  folds: 5
family:
  name: members
  values:
  - 1.0
  - 2.0
estimator:
  _option_: bootstrap
  resamples: auto
  variant: out_of_bag
selection:
  _option_: one_se
  factor: 1.0
assessment:
  _option_: nested
  folds: 10
loss:
  _option_: costs
  matrix:
    'yes':
      'no': 5.0
  cells: null
executor:
  _option_: threads
tracking:
  _option_: mlflow
  uri: null
  experiment: bestk
  timeout: 8.0
seed: 3
n_jobs: null
