# The least estimated error; the simplest k on a tie.
_target_: runner.study.search.selection.Minimum
