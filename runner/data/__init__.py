"""From a saved table to a dataset, in the order of the folders: formats, types, roles, checks. Then `write`."""
