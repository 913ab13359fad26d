"""What a study found, as the plain values of result.json."""
