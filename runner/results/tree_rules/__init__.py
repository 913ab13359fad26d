"""A model that is one tree, or one for each label, said in words and in SQL."""
