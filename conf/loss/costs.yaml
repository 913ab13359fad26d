# A cost for each kind of mistake. Try: bestk loss=costs 'loss.matrix={sick:{healthy:10}}'
_target_: runner.study.metrics.options.Costs
matrix: null  # true class, then predicted class; a cell left out is 0 on the diagonal and 1 elsewhere
cells: null  # the same for labels with odd characters: 'loss.cells=[[">50K","<=50K",5]]'
