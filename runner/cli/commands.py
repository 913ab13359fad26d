"""The subcommands, each with its arguments and purpose. Each is the module of its name."""

COMMANDS = {
    "predict": ("RUN FILE [-o OUT]", "apply a run's model to new rows"),
    "evaluate": ("RUN FILE [--json]", "test it on labelled rows, against the promised error"),
    "compare": ("[RUN ...]", "rank runs, with paired tests"),
    "ui": ("", "open the MLflow dashboard on the error curves"),
    "reproduce": ("RUN", "run again from the stored config, and compare the numbers"),
    "sync": ("", "log the runs that MLflow missed"),
    "init": ("[FOLDER]", "write a starter config folder"),
}
