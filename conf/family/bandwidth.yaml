# parzen: k is the window's width in standard deviations; wider is simpler.
name: bandwidth
values: null  # set k by hand: 'family.values=[0.25,0.5,1]'
