"""`bestk [FILE] [key=value ...]`: one run, or with -m a sweep."""

import difflib
import importlib.metadata
import os
from pathlib import Path
from typing import TYPE_CHECKING

from learners.core.errors import BestkError
from runner.cli.main import COMMANDS
from runner.config.arguments import read_arguments
from runner.config.catalogue import BUILT_IN, default_options, options_in

if TYPE_CHECKING:
    from runner.job import Job


def main(argv: list[str]) -> int:
    arguments = read_arguments(argv)
    if arguments.version:
        print("bestk", importlib.metadata.version("bestk"))
        return 0
    if arguments.help or arguments.words == ["help"]:
        from runner.cli.help import help_text

        print(help_text(arguments.config_dirs))
        return 0
    for word in arguments.words:
        _refuse_stray_name(word)

    from runner.config.overrides import read_overrides
    from runner.config.planner import Planner

    planner = Planner(arguments.config_dirs, arguments.config_name)
    overrides = read_overrides(arguments.words, arguments.multirun)
    if arguments.cfg:
        from runner.cli.show_config import config_text

        print(config_text(planner, overrides, arguments.cfg, arguments.package), end="")
        return 0
    outputs = Path("outputs").absolute()
    is_sweep = arguments.multirun or planner.composer.asks_for_sweep(overrides)
    for override in overrides:
        _warn_if_idle(override.key, is_sweep)
    if is_sweep:
        from runner.cli.sweep import sweep

        return sweep(planner, overrides, outputs)
    run_one(planner.plan(overrides), outputs)
    return 0


def run_one(job: "Job", outputs: Path) -> None:
    job.tracker.start(outputs)

    from runner.experiment import Experiment
    from runner.report.terminal import TerminalProgress, show_data, show_files, show_findings, show_warning

    experiment = Experiment.prepare(job)
    show_data(experiment.dataset.summary)
    with TerminalProgress() as progress:
        run = experiment.conduct(progress)
    show_findings(run.record)
    folder, tracking = experiment.keep(run, outputs)
    tracked = tracking.result()
    show_files(folder, tracked.run_id)
    if tracked.warning:
        show_warning(tracked.warning)


def _warn_if_idle(key: str, is_sweep: bool) -> None:
    if key.startswith(("hydra.run.", "hydra.sweep.", "hydra.job.chdir")):
        reason = "each run writes a folder of its own under outputs/"
    elif not is_sweep and key.startswith(("hydra/launcher", "hydra/sweeper", "hydra/callbacks", "hydra.callbacks")):
        reason = "it is for sweeps. Add -m"
    else:
        return
    from runner.report.terminal import show_warning

    show_warning(f"{key} has no effect: {reason}.")


def _refuse_stray_name(word: str) -> None:
    """A bare name that is no file is more likely a misspelt command, or an option without its group."""
    if not word.isidentifier() or os.path.exists(word):  # noqa: PTH110 (Path raises on a long name)
        return
    meanings = {name: f"bestk {name}" for name in COMMANDS}
    for group in reversed(default_options()):
        meanings |= {option: f"{group}={option}" for option in options_in([BUILT_IN], group)}
    nearest = difflib.get_close_matches(word, meanings, n=1, cutoff=0.75)
    cure = f"Did you mean '{meanings[nearest[0]]}'?" if nearest else "See bestk --help."
    raise BestkError(f"There is no file or command '{word}'. {cure}")
