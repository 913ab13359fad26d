"""The arguments of `bestk.run` and `bestk.sweep`, read as the command line that they stand for."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from runner.config.arguments import read_arguments
from runner.config.build import DATA_FRAME
from runner.config.catalogue import options_in
from runner.config.overrides import Override, read_overrides
from runner.config.planner import Planner
from runner.config.quoting import quoted
from runner.config.sweep_plan import SweepPlan, plan_sweep
from runner.job import Job

Folder = str | os.PathLike[str] | None


def plan_call(words: Sequence[Any], data: Any, target: Any, config_dir: Folder, learner: Any = None) -> Job:
    planner, overrides = _read_call(words, data, target, config_dir, is_sweep=False)
    if learner is not None:
        if any(override.key == "learner" for override in overrides):
            raise BestkError("The learner is given twice: as learner=... and among the overrides. Keep one.")
        overrides.insert(0, _learner_override(learner))
        planner = planner if isinstance(learner, str) else replace(planner, estimator=learner)
    if planner.composer.asks_for_sweep(overrides):
        raise BestkError("This config is a sweep, and bestk.run makes one run. Call bestk.sweep instead.")
    return planner.plan_run(overrides)


def plan_sweep_call(words: Sequence[Any], data: Any, target: Any, config_dir: Folder) -> SweepPlan:
    return plan_sweep(*_read_call(words, data, target, config_dir, is_sweep=True))


def _read_call(
    words: Sequence[Any], data: Any, target: Any, config_dir: Folder, is_sweep: bool
) -> tuple[Planner, list[Override]]:
    function = "bestk.sweep" if is_sweep else "bestk.run"
    for word in words:
        if not isinstance(word, str | os.PathLike):
            raise BestkError(
                f'{function} takes overrides such as "seed=1", one to an argument, not a {type(word).__name__}. '
                + ("Pass an estimator as learner=..." if hasattr(word, "fit") else "Pass a table as data=...")
            )
    flags = [] if config_dir is None else [f"--config-dir={os.fspath(config_dir)}"]
    arguments = read_arguments([*map(os.fspath, words), *flags])
    if arguments.multirun and not is_sweep:
        raise BestkError("bestk.run makes one run. To sweep, call bestk.sweep.")
    if arguments.cfg or arguments.help or arguments.version:
        raise BestkError(f"{function} takes no flag but --config-dir and --config-name.")
    overrides = read_overrides(arguments.words, is_sweep)
    planner = Planner(arguments.config_dirs, arguments.config_name)
    if isinstance(data, str) and data in options_in(planner.composer.folders, "data") and not Path(data).is_file():
        overrides.append(Override("data", data))
    elif isinstance(data, str | os.PathLike):
        overrides.append(Override.literal("data.path", os.fspath(data)))
    elif data is not None:
        if "pandas" not in sys.modules or not isinstance(data, sys.modules["pandas"].DataFrame):
            raise BestkError(f"data must be a pandas DataFrame or the path of a file, not a {type(data).__name__}.")
        planner = replace(planner, frame=data)
        overrides.append(Override("data.path", DATA_FRAME))
    if target is not None:
        overrides.append(_target_override(target))
    return planner, overrides


def _learner_override(learner: Any) -> Override:
    if isinstance(learner, type) and hasattr(learner, "get_params"):
        raise BestkError(f"learner must be an estimator, not its class: write {learner.__name__}().")
    if not (isinstance(learner, str) or hasattr(learner, "get_params")):
        raise BestkError(
            f'learner must be a name such as "forest" or a scikit-learn estimator, not a {type(learner).__name__}.'
        )
    return Override("learner", learner if isinstance(learner, str) else "sklearn")


def _target_override(target: Any) -> Override:
    is_index = "pandas" in sys.modules and isinstance(target, sys.modules["pandas"].Index)  # such as frame.columns[-3:]
    names = [_column_name(each) for each in (target if is_index or isinstance(target, list) else [target])]
    if not names:
        raise BestkError("target is an empty list. Name the column to predict.")
    if len(names) == 1:
        return Override.literal("data.target", names[0])
    return Override("data.target", f"[{','.join(map(quoted, names))}]")


def _column_name(name: Any) -> str:
    if not isinstance(name, str | int | float | tuple) and getattr(name, "ndim", None) != 0:
        raise BestkError(
            f"target must be the name of a column of data, or a list of them, not a {type(name).__name__}."
        )
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)  # as a MultiIndex is read
