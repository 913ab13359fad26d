"""A delivered model on labelled rows of the user's own: its error there, against what its run promised."""
