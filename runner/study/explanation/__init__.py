"""What the chosen model relies on, found by swapping cells between rows that it has not seen."""
