# Fisher's irises: 150 flowers, 4 measurements, 3 species
_target_: runner.data.sources.BuiltIn
name: iris
target: species  # the keys below work as for data=file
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
