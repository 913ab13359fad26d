# @package _global_
# A sweep: five learners on the same splits. Try: bestk experiment=learners my.csv data.target=y
defaults:
  - override /data: wine

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      learner: majority,tree,knn,naive_bayes,forest
