# Wisconsin breast tumours: 569 biopsies, 30 measurements, benign or malignant
_target_: runner.data.sources.BuiltIn
name: breast_cancer
target: diagnosis  # the keys below work as for data=file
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
