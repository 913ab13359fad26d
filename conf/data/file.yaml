# Your own table: CSV, TSV, aligned text, Excel, Parquet, ARFF, Stata, SPSS or SAS.
# Try: bestk patients.csv data.target=diagnosis
_target_: runner.data.sources.File
path: ???
target: null  # the column to predict, or several yes-or-no columns: [a,b,c]. Leave it out to have the columns listed
task: auto  # auto, classification or regression
positive: null  # the class that you are looking for, under auc, f1 and the like; by default the rarer one
ignore: []  # columns to leave out: data.ignore=[notes,ward]
keep: []  # columns to use although they look like an identifier or a copy of the target
nominal: []  # columns whose numbers are codes, not amounts
text: []  # columns to split into words although they look like names or categories
date_parts: true  # a date also offers its weekday, month and hour
missing: []  # more values that mean missing, in any column: data.missing=[-200,refused]
group: null  # rows that share a value of this column stay on one side of every split
time: null  # the column that orders the rows, so that no split trains on the future
weight: null  # the column that says how much each row counts; a whole number counts as that many rows
rows: null  # use only this many rows, drawn by the seed. For a learning curve: -m data.rows=100,200,400
duplicates: auto  # repeated rows: together, independent, or auto (together unless chance explains them)
numeric: []  # columns to read as amounts although they look like codes
case: auto  # labels that differ only by case: merge or distinct
sheet: null  # of a workbook: a name, or a number from 1
header: auto  # true or false
separator: auto  # comma, semicolon, tab, pipe, space or one character
quotes: auto  # false where quotes are plain characters
encoding: auto  # needed only beyond UTF-8, UTF-16 and cp1252
decimal: auto  # the decimal mark, point or comma, where numbers like 1,234 leave it open
dates: auto  # day_first or month_first, where dates like 03/04/2020 leave it open
