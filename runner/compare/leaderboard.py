"""All that a comparison finds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from runner.compare.across_tables.ranks import TableRanks, across_tables
from runner.compare.estimators.study import EstimatorStudy, estimator_studies
from runner.compare.failures import FailedJob
from runner.compare.learning_curves.curves import LearningCurves, largest_groups, learning_curves
from runner.compare.ranking.entries import rank_problem
from runner.compare.ranking.group import Group, Winner
from runner.compare.runs.competitor import Competitor, gather
from runner.compare.runs.names import data_names
from runner.results.folder import read_config
from runner.results.record import Record


@dataclass(frozen=True, eq=False)
class Leaderboard:
    groups: list[Group]
    estimators: dict[Group, list[EstimatorStudy]]
    learning_curves: list[LearningCurves]
    across_tables: list[TableRanks]  # several only where tables ran under several losses
    failures: Sequence[FailedJob]

    @property
    def best(self) -> Winner | None:
        """The winner, on the most rows where they differ. There is none among several tables or losses."""
        first, *others = largest_groups(self.groups)
        return None if others else first.winner

    def only_estimators(self, group: Group) -> EstimatorStudy | None:
        """The study that stands for a group whose runs differ in nothing else."""
        return next((study for study in self.estimators[group] if study.is_whole_group), None)


def leaderboard(records: Mapping[Path, Record], failures: Sequence[FailedJob] = ()) -> Leaderboard:
    return rank_runs((Competitor(folder, record, read_config(folder)) for folder, record in records.items()), failures)


def rank_runs(runs: Iterable[Competitor], failures: Sequence[FailedJob] = ()) -> Leaderboard:
    problems = gather(runs, lambda run: run.problem)
    names = data_names([same_problem[0] for same_problem in problems])
    groups = list(map(rank_problem, names, problems))
    estimators = {group: estimator_studies(group) for group in groups}
    return Leaderboard(groups, estimators, learning_curves(groups), across_tables(groups), failures)
