"""A sweep through Hydra's plugins: a launcher that runs jobs elsewhere, or a sweeper that searches.

Plugins save the config and pickle the task, so they get neither the job's settings nor a password: only the words
of each job, which the worker plans for itself. Passwords travel in the environment.
"""

import contextlib
import copy
import json
import math
import os
import tempfile
import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import env_override, setup_globals
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf

from learners.core.errors import BestkError
from runner.cli.tally import Tally, reason_of
from runner.config.overrides import Override, label_of, read_override
from runner.config.planner import Planner
from runner.config.repository import Loader, hydra_behaviour
from runner.experiment import Tables, score
from runner.progress import Progress
from runner.results.files import replace_file
from runner.secrets import redact

SECRETS_VARIABLE = "BESTK_SECRET_OVERRIDES"
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Task:
    """What a worker runs. It leaves word of each job in `news`, since a launcher answers only when all have ended."""

    folders: tuple[Path, ...]
    root: str
    outputs: Path
    sweep: str
    news: Path
    shared_words: tuple[str, ...]
    swept: frozenset[str]

    def __call__(self, config: DictConfig) -> float:
        """The error to make small; infinity for a job that failed, so that a search goes on."""
        words = [*self.shared_words, *map(unquote, HydraConfig.get().overrides.task)]
        hidden = json.loads(os.environ.get(SECRETS_VARIABLE, "{}"))
        news: dict[str, str | None] = {"label": " ".join(words)}
        try:
            with contextlib.chdir(self.outputs.parent):
                overrides = [read_override(hidden.get(word, word)) for word in words]
                news["label"] = label_of(overrides, self.swept)
                planner, tables = _workshop(self)
                job = planner.plan(overrides)
                job.tracker.start(self.outputs)
                experiment = tables.prepare(job)
                run = experiment.conduct(Progress(), self.sweep)
                folder, tracking = experiment.keep(run, self.outputs)
                news |= {"folder": folder.name, "warning": tracking.result().warning}
            value = score(run.record)
        except (Exception, SystemExit) as error:
            news["failure"], value = reason_of(error), math.inf
        replace_file(self.news / f"{uuid.uuid4().hex}.json", json.dumps(news).encode())
        return value


@lru_cache(maxsize=1)
def _workshop(task: Task) -> tuple[Planner, Tables]:
    """Kept between the jobs that one worker runs."""
    return Planner(task.folders, task.root), Tables()


class _WordsOnly(Loader):
    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        config = copy.deepcopy(master_config)
        config.hydra.overrides.task = [quote(word, safe="=/,", errors="surrogateescape") for word in sweep_overrides]
        return config


@dataclass(frozen=True)
class Launch:
    planner: Planner
    hydra: DictConfig
    outputs: Path
    folder: Path  # the sweep's own
    swept: set[str]

    def jobs(self, jobs: list[list[Override]], tally: Tally) -> None:
        config = self._config()
        config.hydra.sweeper.params = None
        with self._session(config, [], [each for job in jobs for each in job], tally) as plugin_arguments:
            launcher = Plugins.instance().instantiate_launcher(**plugin_arguments)
            for ending in launcher.launch([_safe_words(job) for job in jobs], initial_job_idx=0):
                ending.return_value  # noqa: B018 (raises if the worker could not even leave word)

    def search(self, overrides: list[Override], tally: Tally) -> None:
        shared = [override for override in overrides if not override.is_sweep]
        config = self._config()
        for key in list(OmegaConf.select(config, "hydra.sweeper.params") or ()):
            if any(override.key == key.lstrip("+") for override in shared):
                del config.hydra.sweeper.params[key]
        with self._session(config, shared, shared, tally) as plugin_arguments:
            sweeper = Plugins.instance().instantiate_sweeper(**plugin_arguments)
            sweeper.sweep([str(override) for override in overrides if override.is_sweep])

    def _config(self) -> DictConfig:
        config = OmegaConf.create({"hydra": copy.deepcopy(self.hydra)})
        config.hydra.mode = RunMode.MULTIRUN
        config.hydra.sweep.dir = str(self.folder).replace("${", r"\${")
        config.hydra.sweep.subdir = "."
        config.hydra.job.chdir = False
        return config

    @contextlib.contextmanager
    def _session(
        self, config: DictConfig, shared: list[Override], every: list[Override], tally: Tally
    ) -> Iterator[dict[str, Any]]:
        hidden = {redact(word): word for word in map(str, every) if redact(word) != word}
        folders, root = self.planner.folders, self.planner.composer.root
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with (
                tempfile.TemporaryDirectory(prefix=".news-", dir=self.folder) as news,
                _watching(Path(news), self.outputs, tally),
                env_override({SECRETS_VARIABLE: json.dumps(hidden)}),
                hydra_behaviour(),
            ):
                setup_globals()
                words, swept = tuple(_safe_words(shared)), frozenset(self.swept)
                task = Task(folders, root, self.outputs, self.folder.name, Path(news), words, swept)
                callbacks = Callbacks(config)
                context = HydraContext(_WordsOnly([folder.resolve() for folder in folders], root), callbacks)
                callbacks.on_multirun_start(config=config, config_name=root)
                yield {"hydra_context": context, "task_function": task, "config": config}
                callbacks.on_multirun_end(config=config, config_name=root)
        except BestkError:
            raise
        except Exception as error:  # a worker was killed, or there is no Slurm here
            reason = " ".join(reason_of(error).splitlines()[:2])
            tally.failed("Hydra's launcher or sweeper", f"{reason} Run the command again to do the jobs that are left.")


def _safe_words(overrides: list[Override]) -> list[str]:
    return [redact(str(override)) for override in overrides if not override.is_for_hydra]


@contextlib.contextmanager
def _watching(news: Path, outputs: Path, tally: Tally) -> Iterator[None]:
    over = threading.Event()

    def read_news() -> None:
        for path in sorted(news.glob("[!.]*.json"), key=lambda path: path.stat().st_mtime_ns):
            item = json.loads(path.read_bytes())
            path.unlink()
            if "failure" in item:
                tally.failed(item["label"], item["failure"])
            else:
                tally.finished(item["label"], outputs / item["folder"])
            if item.get("warning"):
                tally.note(item["warning"])

    def watch() -> None:
        while not over.wait(POLL_SECONDS):
            read_news()

    watcher = threading.Thread(target=watch, name="bestk-sweep-news", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
        read_news()
