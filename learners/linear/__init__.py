"""Linear and logistic models, with the whole path of a ridge or lasso penalty from one fit."""
