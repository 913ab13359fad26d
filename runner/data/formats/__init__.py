"""From bytes to a `RawTable`, with a file for each format."""
