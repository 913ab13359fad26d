# Logistic regression for classes, and linear regression for amounts. Try: bestk learner=linear learner.penalty=lasso
_target_: learners.linear.learner.Linear
penalty: ridge  # ridge shrinks every coefficient; lasso sets some to 0
