# Trees: pre-pruned. k is the fewest rows in a leaf; more is simpler.
name: min_leaf
values: null  # set k by hand: 'family.values=[1,5,20]'
