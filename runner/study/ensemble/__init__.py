"""Learners made of other learners, whose members are chosen from out-of-sample outputs."""
