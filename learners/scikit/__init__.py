"""The adapter for scikit-learn estimators, and the learners built on it."""
