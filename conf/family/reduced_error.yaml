# Trees: pruned on held-out rows. k is the number of leaves.
name: reduced_error
values: null  # set k by hand: 'family.values=[2,5,10]'
