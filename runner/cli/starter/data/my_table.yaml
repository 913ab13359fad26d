# Your table. Put its path and target here, then pick it with data=my_table
defaults:
  - file  # start from the built-in data=file

path: my_table.csv  # relative to the folder in which you run bestk
target: my_target
ignore: []  # columns to leave out
nominal: []  # columns whose numbers are codes
