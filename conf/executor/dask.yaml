# Fits the resamples on a Dask cluster, with the same numbers. Try: bestk executor=dask executor.address=tcp://HOST:8786
_target_: runner.execution.dask.Dask
address: null  # the scheduler; null starts n_jobs worker processes on this machine
timeout: 10  # seconds to wait for the scheduler to answer
worker_timeout: 120  # seconds to wait while the cluster has no worker
