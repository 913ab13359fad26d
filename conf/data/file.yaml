# Your own table: CSV, TSV, aligned text, Excel, Parquet or ARFF. Try: bestk patients.csv data.target=diagnosis
_target_: runner.data.sources.File
path: ???
target: null  # the column to predict; leave it out to have the columns listed
task: auto  # auto, classification or regression
ignore: []  # columns to leave out: data.ignore=[notes,ward]
keep: []  # columns to use although they look like an identifier or a copy of the target
nominal: []  # columns whose numbers are codes, not amounts
group: null  # rows that share a value of this column stay on one side of every split
time: null  # the column that orders the rows, so that no split trains on the future
duplicates: auto  # repeated rows: together, independent, or auto (together unless chance explains them)
