# Trees: C4.5's pessimistic pruning. k is the confidence; lower prunes more.
name: confidence
values: null  # set k by hand: 'family.values=[0.01,0.1,0.25]'
