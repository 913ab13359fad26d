# Ensembles: k is the depth of each member.
name: member_size
values: null  # set k by hand: 'family.values=[1,2,4,8]'
