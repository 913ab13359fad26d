# Nearest neighbours on z-scores. Try: bestk learner=knn 'family.values=[1,5,25]'
_target_: learners.neighbours.knn.Knn
