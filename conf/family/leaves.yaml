# Trees: grown best first. k is the number of leaves.
name: leaves
values: null  # set k by hand: 'family.values=[2,5,10]'
