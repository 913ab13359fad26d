"""What each column is for: the target, a predictor, the group or the time."""
