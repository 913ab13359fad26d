# The yardstick that ignores the columns: the most frequent class, or the mean.
_target_: learners.majority.Majority
