# Handwritten digits: 1,797 images of 8 x 8 pixels, 10 classes
_target_: runner.data.sources.BuiltIn
name: digits
target: digit  # the keys below work as for data=file
task: auto
positive: null
ignore: []
keep: []
nominal: []
missing: []
group: null
time: null
weight: null
rows: null
duplicates: auto
