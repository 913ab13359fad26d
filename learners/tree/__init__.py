"""Decision trees: grown once in `growing`, then cut into a family of nested trees."""
