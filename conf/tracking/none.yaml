# Write the run folder only. `bestk sync RUN` can still log it later.
_target_: runner.tracking.tracker.NoTracking
