"""Running the jobs of a sweep, for the command line and for Python alike."""
