# The learner's own default family.
name: null
values: null  # set k by hand: 'family.values=[1,2,4,8]'
