# Leave one out: a split for each row, or for each group with data.group.
_target_: runner.study.resampling.leave_one_out.LeaveOneOut
