# gradient_boosting: k is the number of rounds.
name: rounds
values: null  # set k by hand: 'family.values=[10,100,500]'
