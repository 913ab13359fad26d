# Mirror each run in MLflow; `bestk ui` shows them. Try: bestk tracking.experiment=churn
_target_: runner.tracking.tracker.Mlflow
uri: null  # null: MLFLOW_TRACKING_URI if it is set, else SQLite in outputs/mlflow.db
experiment: null  # null: MLFLOW_EXPERIMENT_NAME if it is set, else one for each table, target and loss
timeout: 8  # seconds of silence after which a store is given up; `bestk sync` logs the run later
