"""The way from what a user typed to a Job, for the command line and for Python alike."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from runner.common.failures import hiding_secrets
from runner.common.secrets import redact, secrets_in
from runner.config.build import build_job
from runner.config.catalogue import ROOT
from runner.config.compose import Composed, Composer, as_plain
from runner.config.options import OptionFiles
from runner.config.overrides import Override
from runner.config.quoting import not_interpolated
from runner.config.schema import Builder
from runner.job import Job


@dataclass(frozen=True, eq=False)
class Planner:
    folders: Sequence[Path] = ()
    root: str = ROOT
    frame: Any = field(default=None, repr=False)  # the table, where it was passed from Python
    estimator: Any = field(default=None, repr=False)  # likewise the learner

    @cached_property
    def composer(self) -> Composer:
        return Composer(self.folders, self.root) if self.folders or self.root != ROOT else _built_in_composer()

    def plan(self, overrides: Sequence[Override]) -> Job:
        with hiding_secrets():
            composed = self.composer.compose(overrides)
            settings, options = composed.settings, composed.options
        if self.estimator is not None:
            from runner.config.given_estimator import settings_for  # it brings the learners

            learner = settings_for(self.estimator, settings["learner"], {override.key for override in overrides})
            settings, options = settings | {"learner": learner}, options | {"learner": type(self.estimator).__name__}
            overrides = [override for override in overrides if override.key != "learner"]
        with hiding_secrets(secrets_in([settings.get("data"), settings.get("learner")])):
            builder = Builder(OptionFiles(self.composer.folders), composed.resolved)
            job = build_job(settings, options, builder, self.frame)
        words = tuple(redact(override.shown, job.secrets) for override in overrides if not override.is_for_hydra)
        return replace(job, overrides=words, command=self._command(words))

    def plan_run(self, overrides: Sequence[Override]) -> Job:
        """A job on its own, which goes in hydra.run.dir."""
        folder = self.folder("run.dir", overrides)
        return replace(self.plan(overrides), folder=Path(folder).expanduser().absolute() if folder else None)

    def folder(self, key: str, overrides: Sequence[Override], number: int = 0) -> str:
        """Hydra's run.dir, sweep.dir or sweep.subdir for the job of this number. Empty where the user gave none."""
        section, name = key.split(".")
        template: str = as_plain(self.composer.hydra_settings(overrides)[section])[name]
        if "${" not in template:
            return template
        with hiding_secrets():
            composed = self.composer.compose(overrides)
            words = [override for override in overrides if not override.is_for_hydra]
            job = {"num": number, "id": str(number), "override_dirname": _override_dirname(composed, words)}
            task = [f"{each.prefix}{each.key}={replace(each, text=_shown_text(each)).encoded}" for each in words]
            return str(composed.resolved(template, job=job, overrides={"task": task}))

    def _command(self, words: Sequence[str]) -> str:
        flags = [word for folder in self.folders for word in ("--config-dir", os.fspath(folder))]
        flags += ["--config-name", self.root] if self.root != ROOT else []
        if self.frame is None and self.estimator is None:
            return shlex.join(["bestk", *flags, *words])
        shown = [word for word in words if self.frame is None or not word.startswith("data.path=")]
        objects = ["data=frame"] * (self.frame is not None) + ["learner=estimator"] * (self.estimator is not None)
        return f"bestk.run({', '.join([*map(repr, [*flags, *shown]), *objects])})"


def _shown_text(override: Override) -> str:
    return override.shown.partition("=")[2]


def _override_dirname(composed: Composed, overrides: Sequence[Override]) -> str:
    """Hydra's own would name only the picks, since it is not given the keys."""
    style = composed.hydra.job.config.override_dirname
    words = sorted(override.shown for override in overrides if override.key not in style.exclude_keys)
    return not_interpolated(style.item_sep.join(words).replace("=", style.kv_sep))


@cache
def _built_in_composer() -> Composer:
    """The built-in files do not change while we run, so what was merged from them is kept."""
    return Composer()
