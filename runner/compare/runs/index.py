"""Which runs the user means: the last sweep, or runs, sweeps and experiments by name."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from learners.core.errors import BestkError, suggest
from runner.compare.failures import FailedJob, stored_failures
from runner.results.layout import SWEEPS_FOLDER
from runner.results.lookup import all_runs, find_run, survey
from runner.results.record import Record
from runner.results.record_file import read_record
from runner.results.sweeps import last_sweep
from runner.tracking.settings import experiment_name, is_tracked

Runs = dict[Path, Record]

EXPERIMENT_KEYS = ("experiment=", "tracking.experiment=")


@dataclass(frozen=True)
class RunIndex:
    outputs: Path

    @property
    def runs(self) -> Runs:
        return self._survey[0]

    @property
    def unreadable(self) -> dict[Path, BestkError]:
        return self._survey[1]

    @cached_property
    def _survey(self) -> tuple[Runs, dict[Path, BestkError]]:
        return survey(self.outputs)

    def everything(self) -> Runs:
        if not self.runs:
            raise BestkError(
                f"There are no runs in {self.outputs} to compare. Make some with `bestk -m learner=tree,knn`, "
                "or go to the folder where you ran them."
            )
        return self.runs

    def last_sweep(self) -> Runs:
        """Every run, if there has been no sweep."""
        name = last_sweep(self.everything(), self.outputs)
        return self.sweep(name) if name else self.runs

    def sweep(self, name: str) -> Runs:
        return {folder: record for folder, record in self.runs.items() if record["run"]["sweep"] == name}

    def named(self, words: Sequence[str]) -> Runs:
        return {folder.resolve(): record for word in words for folder, record in self._named(word).items()}

    def failures(self, chosen: Runs) -> list[FailedJob]:
        """The failed jobs of each sweep that is among the chosen runs as a whole."""
        folders = {folder.resolve() for folder in chosen}
        names = dict.fromkeys(record["run"]["sweep"] for record in chosen.values())
        whole = [name for name in names if name and all(folder.resolve() in folders for folder in self.sweep(name))]
        return [job for name in whole for job in stored_failures(self._sweep_folder(name))]

    def sweep_of(self, chosen: Runs) -> str | None:
        """The name of the sweep that these runs are the whole of."""
        name = next(iter(chosen.values()))["run"]["sweep"]
        is_whole = name and {folder.resolve() for folder in chosen} == {folder.resolve() for folder in self.sweep(name)}
        return name if is_whole else None

    def folder_for(self, chosen: Runs) -> Path:
        """The same runs always get the same folder, and other runs another."""
        if name := self.sweep_of(chosen):
            return self._sweep_folder(name)
        names = repr(sorted(folder.name for folder in chosen))
        return self.outputs / "comparisons" / hashlib.sha256(names.encode()).hexdigest()[:8]

    def _sweep_folder(self, name: str) -> Path:
        return self.outputs / SWEEPS_FOLDER / Path(name).name

    @cached_property
    def _experiments(self) -> dict[str, Runs]:
        """By the name in MLflow, and by the name of the file under conf/experiment."""
        experiments: dict[str, Runs] = {}
        for folder, record in self.runs.items():
            tracked = experiment_name(folder, record, self.outputs) if is_tracked(record) else None
            for name in filter(None, (tracked, record["run"]["options"].get("experiment"))):
                experiments.setdefault(name, {})[folder] = record
        return experiments

    def _named(self, word: str) -> Runs:
        if word.startswith(EXPERIMENT_KEYS):
            name = word.partition("=")[2]
            if name not in self._experiments:
                known = suggest(name, self._experiments) if self._experiments else "No run there belongs to one."
                raise BestkError(f"There is no experiment '{name}' in {self.outputs}. {known}")
            return self._experiments[name]
        try:
            folder = find_run(word, self.outputs)
        except BestkError as error:
            in_folder = all_runs(Path(word)) if word and Path(word).is_dir() else {}
            if found := self.sweep(Path(word).name) or self._experiments.get(word) or in_folder:
                return found
            hint = f" Or name an experiment. {suggest(word, self._experiments)}" if self._experiments else ""
            raise BestkError(f"{error}{hint}") from None
        return {folder: read_record(folder)}
