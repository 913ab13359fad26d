# A support vector machine. Try: bestk learner=svm learner.kernel=linear
_target_: learners.scikit.svm.Svm
kernel: rbf  # rbf, linear or poly
gamma: null  # of rbf and poly; null suits the number of columns
degree: 3  # of poly
epsilon: 0.1  # regression: errors below this many standard deviations are free
