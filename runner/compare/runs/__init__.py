"""The runs that are compared: how they are found, what they share, and what to call them."""
