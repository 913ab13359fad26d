# A neural network with one hidden layer of k units.
_target_: learners.scikit.mlp.Mlp
activation: tanh  # tanh, relu or logistic
weight_decay: 1.0  # the penalty on squared weights; 0 lets large networks overfit
iterations: 150
