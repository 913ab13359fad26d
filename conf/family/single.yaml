# majority and lookup: one model, at k = 1.
name: single
values: null
