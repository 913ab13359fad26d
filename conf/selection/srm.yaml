# Structural risk minimisation: the least apparent error plus Vapnik's capacity bound.
_target_: runner.study.search.selection.StructuralRisk
confidence: 0.95
weight: 1.0  # of the penalty; the bound is loose, so less than 1 chooses larger models
