# Naive Bayes on the k best columns or words, for classes. Try: bestk learner=naive_bayes estimator=loo
_target_: learners.naive_bayes.learner.NaiveBayes
