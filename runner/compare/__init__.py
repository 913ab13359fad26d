"""Compares finished runs. `leaderboard.rank_runs` is the way in.

`runs` says what was compared, and `ranking` ranks the models of one problem. `estimators`, `learning_curves` and
`across_tables` read those rankings. Each of the four has its findings, their `text` and their `charts`, which `output`
prints and saves.
"""
