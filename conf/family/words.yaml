# naive_bayes on free text: k is the number of best words.
name: words
values: null  # set k by hand: 'family.values=[10,100,1000]'
