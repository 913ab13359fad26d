# Trees: the whole cost-complexity sequence. k is the number of leaves.
name: pruned
values: null  # set k by hand: 'family.values=[2,5,10]'
