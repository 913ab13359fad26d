# polynomial: k is the degree; 0 is a constant.
name: degree
values: null  # set k by hand: 'family.values=[1,2,3,9]'
