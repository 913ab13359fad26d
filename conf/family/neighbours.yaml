# knn: k is the number of neighbours; more is simpler.
name: neighbours
values: null  # set k by hand: 'family.values=[1,5,25]'
