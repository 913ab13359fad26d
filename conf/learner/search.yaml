# Several learners on shared splits: one model, and an error that covers the choice.
# Try: bestk data=wine learner=search 'learner.candidates=[tree,knn,lda]'
_target_: runner.study.search.candidates.Search
# A candidate may have settings, and a list stands for a grid: {_option_: forest, min_leaf: [1, 5]}
candidates: [tree, knn, naive_bayes, lda, polynomial, forest]  # those that cannot do the task sit out
