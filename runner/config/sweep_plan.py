"""A sweep, checked: its jobs, and the folders that the user named for them."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from omegaconf import DictConfig, OmegaConf

from learners.core.errors import BestkError
from runner.config.compose import as_plain
from runner.config.overrides import MOST_JOBS, Override, read_overrides
from runner.config.planner import Planner
from runner.job import Job
from runner.tracking.tracker import NoTracking

# Hydra's usual hydra.sweep.dir, for whoever names only hydra.sweep.subdir.
HYDRAS_FOLDER = "multirun/${now:%Y-%m-%d}/${now:%H-%M-%S}"


@dataclass(frozen=True, eq=False)
class SweepPlan:
    """A sweeper that searches makes up its jobs as it goes, so `jobs` then holds only one like them."""

    planner: Planner
    overrides: list[Override]  # one for each key, hydra.sweeper.params included
    hydra: DictConfig
    folder: Path | None  # hydra.sweep.dir
    jobs: list[Job]
    points: list[list[Override]]  # for each job, its values of the swept keys

    @property
    def is_grid(self) -> bool:
        return bool(self.hydra.sweeper._target_.endswith(".BasicSweeper"))

    @property
    def needs_plugins(self) -> bool:
        """Whether the user asks more of Hydra than to run a list of jobs in turn."""
        runs_here = self.hydra.launcher._target_.endswith(".BasicLauncher")
        return not (self.is_grid and runs_here) or bool(self.hydra.callbacks or self.hydra.job.env_set)

    @property
    def is_tracked(self) -> bool:
        return any(not isinstance(job.tracker, NoTracking) for job in self.jobs)

    def start_tracking(self, outputs: Path) -> None:
        for tracker in {job.tracker for job in self.jobs}:
            tracker.start(outputs)


def plan_sweep(planner: Planner, typed: Sequence[Override]) -> SweepPlan:
    hydra = planner.composer.hydra_settings(typed)
    params = OmegaConf.select(hydra, "sweeper.params") or {}
    listed = read_overrides([f"{key}={values}" for key, values in params.items()], multirun=True)
    overrides = list({override.key: override for override in (*listed, *typed)}.values())  # the later counts
    plan = SweepPlan(planner, overrides, hydra, None, [], [])
    points = _points([override for override in overrides if override.is_sweep], planner, plan.is_grid)
    folder = planner.folder("sweep.dir", _at(overrides, points[0]))
    if not folder and as_plain(hydra.sweep)["subdir"]:
        folder = planner.folder("sweep.dir", [*_at(overrides, points[0]), Override("hydra.sweep.dir", HYDRAS_FOLDER)])
    place = Path(folder).expanduser().absolute() if folder else None
    jobs = []
    for number, point in enumerate(points):
        try:
            jobs.append(plan_job(planner, overrides, point, place, number))
        except BestkError as error:
            raise BestkError(f"{label_of(point)}: {error}\nNo job was started.") from None
    for shared, count in Counter(job.folder for job in jobs if job.folder).items():
        if count > 1:
            raise BestkError(
                f"{count} jobs would be saved in {shared}. "
                "Give each a folder of its own, as with 'hydra.sweep.subdir=${hydra.job.num}'."
            )
    return replace(plan, folder=place, jobs=jobs, points=points)


def plan_job(
    planner: Planner, overrides: Sequence[Override], point: Sequence[Override], folder: Path | None, number: int
) -> Job:
    """The job at one point of a sweep. As in Hydra, the jobs in a named `folder` go in 0/, 1/ and so on."""
    own = _at(overrides, point)
    subfolder = planner.folder("sweep.subdir", own, number)
    place = folder / (subfolder or str(number)) if folder else None
    return replace(planner.plan(own), folder=place, label=label_of(point), swept=tuple(each.key for each in point))


def label_of(point: Sequence[Override]) -> str:
    """What tells a job from the others of its sweep."""
    return " ".join(override.shown for override in point) or "The only job"


def _at(overrides: Sequence[Override], point: Sequence[Override]) -> list[Override]:
    return list({override.key: override for override in (*overrides, *point)}.values())


def _points(swept: list[Override], planner: Planner, is_grid: bool) -> list[list[Override]]:
    axes = [override.choices(planner.composer.options_of) for override in swept]
    if not is_grid:
        return [[axis[0] for axis in axes]]
    for override in swept:
        if override.is_interval:
            raise BestkError(f"{override} needs a sweeper that searches, such as hydra/sweeper=optuna. Or use range().")
    if math.prod(map(len, axes)) > MOST_JOBS:
        raise BestkError(f"This sweep has more than {MOST_JOBS:,} jobs. Give it fewer values.")
    return [list(point) for point in itertools.product(*axes)]
