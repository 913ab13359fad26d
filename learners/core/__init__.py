"""The types that every learner and the runner share."""
