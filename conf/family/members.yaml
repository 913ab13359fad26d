# Ensembles: k is the number of members.
name: members
values: null  # set k by hand: 'family.values=[10,50,200]'
