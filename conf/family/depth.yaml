# Trees: cut at a depth. k is the depth; 0 is a single leaf.
name: depth
values: null  # set k by hand: 'family.values=[1,2,4,8]'
