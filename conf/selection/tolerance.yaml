# The simplest k within a margin of the least error. Try: bestk selection=tolerance selection.relative=0.1
_target_: runner.study.search.selection.Tolerance
relative: 0.05  # a share of the least error ...
absolute: 0.0  # ... plus this much: 0.01 is one point of error
