# Each line under `defaults` picks a file from the folder of that name.
#   Pick another:       bestk learner=knn estimator=bootstrap
#   Change a key in it: bestk estimator.folds=5
#   Sweep:              bestk -m learner=tree,knn 'seed=range(3)'
#   Choose a learner:   bestk learner=search
#   See the result:     bestk learner=knn --cfg job
defaults:
  - data: led
  - learner: tree
  - family: auto
  - estimator: auto
  - selection: min
  - assessment: auto
  - loss: auto
  - executor: threads
  - tracking: mlflow
  - _self_
  - experiment: null  # last, so that a study can change any of the above
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

seed: 0  # decides the splits, and the rows of a known population
calibrate: true  # rescale probabilities where that makes them truer on unseen rows
n_jobs: null  # threads for one run; null is all cores. The numbers do not depend on it

hydra:
  run:
    dir: ""  # where a run is saved; empty is a new folder in outputs/
  sweep:
    dir: ""  # where a sweep's report and runs are saved; empty is outputs/
    subdir: ""  # each run's folder in there; empty is the job's number
  output_subdir: null  # a run folder has its own config.yaml
  job:
    name: bestk
