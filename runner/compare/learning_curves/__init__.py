"""The same method on more and more rows of one table."""
