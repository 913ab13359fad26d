"""The arguments of `bestk.run`, read as the command line that they stand for."""

import os
import sys
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from runner.config.arguments import read_arguments
from runner.config.build import DATA_FRAME
from runner.config.catalogue import options_in
from runner.config.overrides import Override, read_overrides
from runner.config.planner import Planner
from runner.job import Job


def plan_call(words: tuple[Any, ...], data: Any, target: Any, config_dir: str | os.PathLike[str] | None) -> Job:
    for word in words:
        if not isinstance(word, str | os.PathLike):
            raise BestkError(
                f'bestk.run takes overrides such as "seed=1", one to an argument, not a {type(word).__name__}. '
                "Pass a table as data=..."
            )
    flags = [] if config_dir is None else [f"--config-dir={os.fspath(config_dir)}"]
    arguments = read_arguments([*map(os.fspath, words), *flags])
    if arguments.multirun or arguments.cfg or arguments.help or arguments.version:
        raise BestkError("bestk.run makes one run, and takes no flag but --config-dir. To sweep, call it in a loop.")
    overrides, frame = read_overrides(arguments.words), None
    planner = Planner(arguments.config_dirs, arguments.config_name)
    if isinstance(data, str) and data in options_in(planner.composer.folders, "data") and not Path(data).is_file():
        overrides.append(Override("data", data))
    elif isinstance(data, str | os.PathLike):
        overrides.append(Override.literal("data.path", os.fspath(data)))
    elif data is not None:
        if "pandas" not in sys.modules or not isinstance(data, sys.modules["pandas"].DataFrame):
            raise BestkError(f"data must be a pandas DataFrame or the path of a file, not a {type(data).__name__}.")
        frame = data
        overrides.append(Override("data.path", DATA_FRAME))
    if target is not None:
        if not isinstance(target, str | int | float | tuple) and getattr(target, "ndim", None) != 0:
            raise BestkError(f"target must be the name of a column of data, not a {type(target).__name__}.")
        name = " ".join(map(str, target)) if isinstance(target, tuple) else str(target)  # as a MultiIndex is read
        overrides.append(Override.literal("data.target", name))
    if planner.composer.asks_for_sweep(overrides):
        raise BestkError("This config is a sweep, and bestk.run makes one run. Run it from the command line.")
    return planner.plan(overrides, frame)
