"""The error of the delivered model, free of the luck of having been chosen, and what it is measured against."""
