# mlp: k is the number of hidden units.
name: hidden_units
values: null  # set k by hand: 'family.values=[2,8,32]'
