"""Free text: a vocabulary learnt inside each training part, and the ways in which learners use it."""
