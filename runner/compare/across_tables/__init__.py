"""The same learners on several tables."""
