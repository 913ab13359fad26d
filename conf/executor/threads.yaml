# Fits the resamples on threads of this process. Limit them with: bestk n_jobs=2
_target_: runner.execution.threads.Threads
