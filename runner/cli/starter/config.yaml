# Settings for every run that uses this folder. List only what differs from the built-in ones.
# See them all with: bestk --cfg job
defaults:
  - learner: tree
  - estimator: auto  # cross-validation or, with data.time, time-ordered windows

seed: 0
