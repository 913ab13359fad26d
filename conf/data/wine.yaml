# Italian wines: 178 samples, 13 chemical measurements, 3 cultivars
_target_: runner.data.sources.BuiltIn
name: wine
target: cultivar  # the keys below work as for data=file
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
