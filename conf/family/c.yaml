# svm: k is C, the cost of a row inside the margin.
name: c
values: null  # set k by hand: 'family.values=[0.1,1,10]'
