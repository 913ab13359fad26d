"""How sure one prediction is, learnt from what a model said of rows that it had not seen."""
