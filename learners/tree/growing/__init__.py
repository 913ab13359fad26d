"""The exact tree kernel, shared by every tree learner and ensemble."""
