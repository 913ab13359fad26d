"""Each way of saving a table, read into `Cells`."""
