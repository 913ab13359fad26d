"""What several learners need while they fit: encoding, probabilities, ranges of k, quiet libraries."""
