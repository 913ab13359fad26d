# Several learners decide together. Try: bestk learner=committee 'learner.members=[tree,knn,lda]'
_target_: runner.study.ensemble.committee.Committee
members: [tree, knn, naive_bayes, lda, polynomial]  # those that cannot do the task sit out
combine: mean  # vote: their classes; rank: their rankings; mean: their probabilities
folds: 5  # inside the training part, to choose each member's k and the order in which they join
