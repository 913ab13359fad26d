"""From settings to a Job. Every check that needs no data happens here, and no config object goes further."""

import dataclasses
import os
from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import Ge, Lt

from learners.core.contract import Learner
from learners.core.errors import BestkError, suggest
from runner.common.secrets import redact_settings, secrets_in
from runner.config.catalogue import default_options
from runner.config.options import OPTION, merged
from runner.config.schema import Builder
from runner.data.dataset import DataSource
from runner.data.sources import File, Frame, TableSource
from runner.execution.executor import Executor
from runner.job import Job
from runner.study.design.assessments import Assessment
from runner.study.design.design import Design
from runner.study.metrics.options import LossOption
from runner.study.resampling.estimator import EstimatorOption
from runner.study.search.candidates import Candidate, Search
from runner.study.search.selection import Selection
from runner.tracking.tracker import Tracker

BASES: dict[str, Any] = {
    "data": DataSource,
    "learner": Learner,
    "estimator": EstimatorOption,
    "selection": Selection,
    "assessment": Assessment,
    "loss": LossOption,
    "executor": Executor,
    "tracking": Tracker,
}
# Stands in `data.path` for a table that was passed from Python.
DATA_FRAME = "<DataFrame>"


@dataclass(frozen=True, kw_only=True)
class Root:
    """The keys outside any group."""

    seed: Annotated[int, Ge(0), Lt(2**63)] = 0
    n_jobs: Annotated[int, Ge(-1)] | None = None
    calibrate: bool = True

    def __post_init__(self) -> None:
        if self.n_jobs == 0:
            raise BestkError("n_jobs cannot be 0. Give a number of threads, or leave it out to use all cores.")


ROOT_KEYS = tuple(field.name for field in dataclasses.fields(Root))


def build_job(settings: dict[str, Any], options: dict[str, str], builder: Builder, frame: Any = None) -> Job:
    settings, options = dict(settings), dict(options)
    _check_root_keys(settings)
    if isinstance(settings.get("learner"), dict):
        settings["learner"] = _with_family(settings["learner"], settings.pop("family", None))
    built, stored = {}, {}
    for group, base in BASES.items():
        own = settings.pop(group, None)
        if group in options:
            own, options[group] = builder.options.without_leftovers(own, group, options[group])
        built[group], stored[group] = builder.build(base, own, group, options.get(group))
    stored["tracking"] |= built["tracking"].from_environment
    root, stored_root = builder.fill(Root, settings, "")
    learner = built["learner"]
    if isinstance(learner, Search):
        candidates, family = learner.candidates, {"name": None, "values": None}
    else:
        name = options.get("learner") or stored["learner"].get(OPTION, type(learner).__name__)
        candidates = (Candidate(learner, name),)
        # A default family that depends on the table stays open.
        is_settled = type(learner).for_schema is Learner.for_schema
        family_name = learner.family_name if is_settled else learner.family.name
        family = {"name": family_name, "values": stored["learner"].pop("family", {}).get("values")}
    config = {"data": stored["data"], "learner": stored["learner"], "family": family} | stored | stored_root
    return Job(
        source=_source(_with_task_of(built["loss"], built["data"]), frame),
        design=Design(
            candidates=candidates,
            estimator=built["estimator"],
            selection=built["selection"],
            assessment=built["assessment"],
            loss=built["loss"],
            seed=root.seed,
            calibrate=root.calibrate,
        ),
        executor=built["executor"],
        tracker=built["tracking"],
        n_jobs=_all_cores() if root.n_jobs in (None, -1) else root.n_jobs,
        options=options | {"family": family["name"] or "auto"} | ({} if frame is None else {"data": "frame"}),
        config=redact_settings(config),
        secrets=tuple(secrets_in([config["data"], config["learner"]])),
    )


def _check_root_keys(settings: dict[str, Any]) -> None:
    known = [*default_options(), *ROOT_KEYS]
    for key in settings:
        if key not in known:
            groups = [group for group, inner in settings.items() if isinstance(inner, dict) and key in inner]
            cure = f"Did you mean '{groups[0]}.{key}'?" if groups and groups[0] != key else suggest(key, known)
            raise BestkError(f"There is no key '{key}'. {cure}")
    if "experiment" in settings:
        raise BestkError("An experiment has no keys of its own. For MLflow's experiment, set tracking.experiment.")


def _with_family(learner: dict[str, Any], family: Any) -> dict[str, Any]:
    """The `family` group has the last word over a family that the learner's own file gives."""
    if isinstance(family, dict):
        family = {key: value for key, value in family.items() if value is not None}
    return merged(learner, {"family": {} if family is None else family})


def _with_task_of(loss: LossOption, source: DataSource) -> DataSource:
    """Small counts would pass for classes, but the loss says what they are."""
    if loss.is_for_amounts and isinstance(source, TableSource) and source.task == "auto":
        return dataclasses.replace(source, task="regression")
    return source


def _source(source: DataSource, frame: Any) -> DataSource:
    if frame is None:
        return source
    if not isinstance(source, File):
        raise BestkError("Pass a DataFrame or pick a `data` option, but not both.")
    shared = {field.name for field in dataclasses.fields(Frame)} & {field.name for field in dataclasses.fields(File)}
    return Frame(frame, **{name: getattr(source, name) for name in shared})


def _all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
