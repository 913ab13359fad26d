# Trees: the best found of each size, by trying several splits of the upper nodes. k is the number of leaves.
name: searched
values: null  # set k by hand: 'family.values=[2,5,10]'
