"""The way from what a user typed to a Job, for the command line and for Python alike."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from runner.config.build import build_job
from runner.config.catalogue import ROOT
from runner.config.compose import Composer
from runner.config.overrides import Override
from runner.config.schema import Builder
from runner.job import Job
from runner.secrets import redact


class Planner:
    def __init__(self, folders: Sequence[Path] = (), root: str = ROOT) -> None:
        self.folders = tuple(folders)
        self.composer = Composer(folders, root) if folders or root != ROOT else _built_in_composer()
        self._flags = [word for folder in folders for word in ("--config-dir", os.fspath(folder))]
        self._flags += ["--config-name", root] if root != ROOT else []

    def plan(self, overrides: Sequence[Override], frame: Any = None) -> Job:
        try:
            composed = self.composer.compose(overrides)
            job = build_job(composed.settings, composed.options, Builder(tuple(self.composer.folders)), frame)
        except BestkError as error:
            error.args = (redact(str(error)),)
            raise error from None
        words = tuple(redact(str(override)) for override in overrides if not override.is_for_hydra)
        command = shlex.join(["bestk", *self._flags, *words]) if frame is None else self._call(words)
        return replace(job, overrides=words, command=command)

    def _call(self, words: Sequence[str]) -> str:
        arguments = [repr(word) for word in (*self._flags, *words) if not word.startswith("data.path=")]
        return f"bestk.run({', '.join([*arguments, 'data=frame'])})"


@cache
def _built_in_composer() -> Composer:
    """The built-in files do not change while we run, so what was merged from them is kept."""
    return Composer()
