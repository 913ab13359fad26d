"""Different learners that decide together."""
