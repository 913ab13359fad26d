"""Where the resamples of one run are fitted."""
