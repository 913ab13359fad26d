"""Handing a sweep to Hydra's plugins: a launcher that runs jobs elsewhere, or a sweeper that searches.

Plugins save and pickle what they get. So they get no job's settings, only its overrides, which the worker plans for
itself; and in place of a secret, the name of the environment variable that holds it.
"""

import copy
import os
import secrets
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, cast

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import env_override
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf

from learners.core.errors import BestkError
from learners.scikit.instantiate import instantiate
from runner.common.secrets import secrets_in
from runner.config.compose import as_plain
from runner.config.overrides import Override, read_overrides
from runner.config.quoting import decoded, not_interpolated
from runner.config.sweep_plan import SweepPlan

# From a sweep's overrides, one point of it and the job's number, to the error that a sweeper makes small.
JobFunction = Callable[[list[Override], list[Override], int], float]
SECRET_VARIABLE = "BESTK_SECRET_"


def launch_grid(plan: SweepPlan, numbers: Sequence[int], work: JobFunction, folder: Path) -> None:
    """Runs the jobs of these numbers. Plugins keep their own files in `folder`."""
    with _plugin_arguments(plan, work, numbers, folder) as (arguments, variables):
        words = [[_word([override], variables) for override in plan.points[number]] for number in numbers]
        with env_override(variables):
            for ended in Plugins.instance().instantiate_launcher(**arguments).launch(words, initial_job_idx=0):
                ended.return_value  # noqa: B018 (raises what kept a worker from its job)


def launch_search(plan: SweepPlan, work: JobFunction, folder: Path) -> None:
    with _plugin_arguments(plan, work, (), folder) as (arguments, variables):
        words = []
        for swept in (override for override in plan.overrides if override.is_sweep):
            # A sweeper can list no group, and must see no secret.
            is_listed = swept.encoded.startswith("glob(") or swept.shown != str(swept)
            words.append(_word(swept.choices(plan.planner.composer.options_of) if is_listed else [swept], variables))
        with env_override(variables):
            Plugins.instance().instantiate_sweeper(**arguments).sweep(words)


@contextmanager
def _plugin_arguments(
    plan: SweepPlan, work: JobFunction, numbers: Sequence[int], folder: Path
) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
    """What each plugin is set up with, and the environment variables that hold the secrets left out of it."""
    variables: dict[str, str] = {}
    config = _config(plan, folder, variables)
    task = _Task(work, [_concealed(override, variables) for override in plan.overrides], numbers)
    callbacks = _Callbacks([instantiate(each) for each in as_plain(config.hydra.callbacks, resolve=True).values()])
    context = HydraContext(cast(Any, _Loader()), cast(Any, callbacks))
    callbacks.tell("on_multirun_start", config=config, config_name=plan.planner.root)
    yield {"hydra_context": context, "task_function": task, "config": config}, variables
    callbacks.tell("on_multirun_end", config=config, config_name=plan.planner.root)


def _config(plan: SweepPlan, folder: Path, variables: dict[str, str]) -> DictConfig:
    config = OmegaConf.create({"hydra": copy.deepcopy(plan.hydra)})
    hydra = config.hydra
    hydra.merge_with(
        {
            "mode": RunMode.MULTIRUN,
            "sweep": {"dir": not_interpolated(str(folder)), "subdir": "."},
            "job": {"chdir": False},
            "overrides": {"hydra": [], "task": []},
        }
    )
    if "params" in hydra.sweeper:
        hydra.sweeper.params = None  # the plan has them among its overrides
    for name, value in _secrets_among(hydra.sweeper).items():  # such as the address of Optuna's database
        variables[_variable_for(value)] = value
        hydra.sweeper[name] = f"${{oc.env:{_variable_for(value)}}}"
    # Hydra would hand these back resolved, for the launcher to save. The workers inherit them instead.
    variables |= _secrets_among(hydra.job.env_set)
    hydra.job.env_set = {name: value for name, value in as_plain(hydra.job.env_set).items() if name not in variables}
    return config


def _secrets_among(settings: DictConfig) -> dict[str, str]:
    texts = {name: value for name, value in as_plain(settings).items() if isinstance(value, str)}
    return {name: str(settings[name]) for name, text in texts.items() if secrets_in({name: text}, are_arguments=True)}


@dataclass(frozen=True, eq=False)
class _Task:
    """Hydra's task function, which runs in the worker."""

    work: JobFunction
    overrides: list[Override]
    numbers: Sequence[int]  # in the whole grid, of the jobs that are launched; empty in a search

    def __call__(self, config: DictConfig) -> float:
        hydra = HydraConfig.get()
        point = read_overrides([decoded(word) for word in hydra.overrides.task])
        number = self.numbers[hydra.job.num] if self.numbers else hydra.job.num
        return self.work([*map(_revealed, self.overrides)], [*map(_revealed, point)], number)


class _Loader:
    """All that a launcher asks of Hydra's ConfigLoader."""

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        config = copy.deepcopy(master_config)
        config.hydra.overrides.task = list(sweep_overrides)
        return config


@dataclass(frozen=True)
class _Callbacks:
    """Hydra's own class for calling them is private."""

    callbacks: list[Any]

    def tell(self, event: str, **arguments: Any) -> None:
        for callback in reversed(self.callbacks) if event.endswith("_end") else self.callbacks:
            try:
                getattr(callback, event)(**arguments)
            except Exception as error:
                warnings.warn(f"Callback {type(callback).__name__}.{event} raised {error!r}", stacklevel=1)

    def on_job_start(self, **arguments: Any) -> None:
        self.tell("on_job_start", **arguments)

    def on_job_end(self, **arguments: Any) -> None:
        self.tell("on_job_end", **arguments)


def _word(choices: list[Override], variables: dict[str, str]) -> str:
    """One override in Hydra's grammar, with each of these values."""
    return f"{choices[0].prefix}{choices[0].key}=" + ",".join(_concealed(each, variables).encoded for each in choices)


def _concealed(override: Override, variables: dict[str, str]) -> Override:
    text = override.text or ""
    if override.shown == str(override):
        return override
    variables[_variable_for(text)] = text
    return replace(override, text=_variable_for(text))


def _revealed(override: Override) -> Override:
    if override.text is None or not override.text.startswith(SECRET_VARIABLE):
        return override
    if override.text not in os.environ:
        raise BestkError(
            f"The secret in {override.key} did not reach a worker. It travels in the environment, which a worker "
            "inherits only as it starts: restart Python, or let the launcher pass the environment on."
        )
    return replace(override, text=os.environ[override.text])


@cache
def _variable_for(secret: str) -> str:
    """The same for every sweep of this process, since a launcher may keep its workers from one to the next."""
    return SECRET_VARIABLE + secrets.token_hex(8)
