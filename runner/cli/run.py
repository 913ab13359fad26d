"""`bestk [FILE] [key=value ...]`: one run, or with -m a sweep."""

import difflib
import importlib.metadata
import os
from pathlib import Path
from typing import TYPE_CHECKING

from learners.core.errors import BestkError
from runner.api import OUTPUTS, prepare_logging
from runner.cli.commands import COMMANDS
from runner.config.arguments import read_arguments
from runner.config.catalogue import BUILT_IN, default_options, options_in

if TYPE_CHECKING:
    from runner.config.sweep_plan import SweepPlan
    from runner.job import Job

FOR_SWEEPS = ("hydra.sweep", "hydra.launcher", "hydra.callbacks")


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
    if not arguments.cfg:
        prepare_logging(arguments.words)

    from runner.config.overrides import read_overrides
    from runner.config.planner import Planner
    from runner.config.sweep_plan import plan_sweep

    planner = Planner(arguments.config_dirs, arguments.config_name)
    overrides = read_overrides(arguments.words, arguments.multirun)
    if arguments.cfg:
        from runner.config.shown import config_text

        print(config_text(planner, overrides, arguments.cfg, arguments.package), end="")
        return 0
    outputs = Path(OUTPUTS).absolute()
    is_sweep = arguments.multirun or planner.composer.asks_for_sweep(overrides)
    for override in overrides:
        _warn_if_idle(override.key, is_sweep)
    if is_sweep:
        run_many(plan_sweep(planner, overrides), outputs)
    else:
        run_one(planner.plan_run(overrides), outputs)
    return 0


def run_one(job: "Job", outputs: Path) -> None:
    job.tracker.start(outputs)

    from runner.experiment import Experiment
    from runner.report.terminal import TerminalProgress, show_data, show_files, show_findings, show_warning

    experiment = Experiment.prepare(job)
    experiment.check_folder()
    show_data(experiment.dataset.summary)
    with TerminalProgress() as progress:
        run = experiment.conduct(progress)
    show_findings(run.record)
    folder, tracking = experiment.keep(run, outputs, show_warning)
    tracked = tracking.result()
    show_files(folder, tracked.run_id)
    if tracked.warning:
        show_warning(tracked.warning)


def run_many(plan: "SweepPlan", outputs: Path) -> None:
    plan.start_tracking(outputs)

    from runner.compare.failures import failure_summary
    from runner.compare.output.terminal import show_leaderboard
    from runner.report.console import say
    from runner.report.terminal import TerminalProgress, show_data
    from runner.sweep.engine import run_sweep

    with TerminalProgress() as progress:
        result = run_sweep(plan, outputs, progress, show_data)
    show_leaderboard(result.leaderboard)
    if result.folder:
        shown = result.folder.relative_to(Path.cwd()) if result.folder.is_relative_to(Path.cwd()) else result.folder
        say(f"Report:    {shown / 'report.html'}")
    first = "" if plan.is_tracked else "bestk sync RUN, then "
    say(f"Dashboard: {first}bestk ui {result.name}")
    if result.failures:
        raise BestkError(failure_summary(result.failures, result.n_finished))


def _warn_if_idle(key: str, is_sweep: bool) -> None:
    if key == "hydra.job.chdir":
        reason = "paths are always read from the working folder"
    elif is_sweep and key.startswith("hydra.run."):
        reason = "a sweep goes in hydra.sweep.dir"
    elif not is_sweep and key.replace("/", ".").startswith(FOR_SWEEPS):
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
