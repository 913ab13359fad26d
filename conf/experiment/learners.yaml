# @package _global_
# A sweep: five learners on the same splits. Try: bestk experiment=learners my.csv data.target=y
# `bestk predict best` then uses the winner. For one run that chooses among learners itself, see learner=search.
defaults:
  - override /data: wine

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      learner: majority,tree,knn,naive_bayes,forest
