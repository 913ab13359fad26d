# Parzen windows: every row votes, with a Gaussian weight of its distance.
_target_: learners.neighbours.parzen.Parzen
