"""What lets every learner serve every job: several labels, logarithms, quantiles and free text."""
