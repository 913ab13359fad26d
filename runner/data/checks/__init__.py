"""What the values of a column betray: an identifier, a copy of the target, a code."""
