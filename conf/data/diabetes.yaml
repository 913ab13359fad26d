# Diabetes after one year, a regression: 442 patients, 10 measurements
_target_: runner.data.sources.BuiltIn
name: diabetes
target: progression  # the keys below work as for data=file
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
