# naive_bayes: k is the number of best columns.
name: columns
values: null  # set k by hand: 'family.values=[1,2,5]'
