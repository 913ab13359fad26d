"""One search over a portfolio: race the candidates, fit the rest to every split, and combine them."""

from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from learners.adapters.each_label import EachLabel
from learners.committee import Ballot, CommitteeModel, GrowingCommittee
from learners.core.arrays import Ints
from learners.core.contract import Grid
from learners.core.errors import BestkError
from learners.core.loss import CostLoss
from learners.core.predictor import Predictor
from learners.tree.learner import Tree
from learners.uncertainty.calibration import Calibrated
from runner.execution.pools import Pools
from runner.study.ensemble.choosing import PARTS, Judges, votes_by_size
from runner.study.ensemble.effort import Effort
from runner.study.ensemble.members import Answered, Member, answering, fit_of
from runner.study.metrics.answers import Answers
from runner.study.search.candidates import Candidate
from runner.study.search.evaluation import NothingFittedError
from runner.study.search.own_search import Searched, Tried
from runner.study.search.splits import NumberedSplit, SharedSplits
from runner.study.seeds import Purpose

MOST_AVERAGED_SPLITS = 10


@dataclass(eq=False)
class PortfolioSearch:
    shared: SharedSplits
    effort: Effort
    pools: Pools
    _out: dict[Candidate, Tried] = field(default_factory=dict)
    # For each that was dropped: the leader at the time, and how far behind it was on the rows that both had met.
    _behind: dict[Candidate, tuple[Candidate, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        shared = self.shared
        self._splits = list(shared)
        if not self._splits:
            raise NothingFittedError("No split can both keep each group whole and train on earlier rows only.")
        # The mean of the folds' models costs no further fit. With time, though, none has seen the latest rows.
        is_by_folds = shared.estimator.judges_full_fit and shared.sample.table.time is None
        self._averages_folds = is_by_folds and len(self._splits) <= MOST_AVERAGED_SPLITS

    def run(self, candidates: list[Candidate], grid: Grid) -> Searched:
        if (part := self._part_to_race()) is not None:
            candidates = self._finalists(self._first_answers(candidates, part), part)
        first = self._first_answers(candidates, self._splits[0])
        if len(self._splits) > 1 and self.effort.is_worth_racing(self.shared.sample):
            first = {candidate: first[candidate] for candidate in self._finalists(first, self._splits[0])}
        judges = Judges.of(self.shared, self._splits)
        errors = self._members(first, judges)
        members = list(errors)

        outputs = np.empty((len(judges.rows), len(grid), self.shared.sample.table.schema.n_outputs))
        for part_number, view in enumerate(judges.views):
            opinions = np.array([member.opinions[part_number] for member in members])
            votes = votes_by_size(judges.order(opinions, view), grid.k, len(members))
            shares = votes / votes.sum(axis=1, keepdims=True)
            if part_number < PARTS:
                is_own = judges.parts == part_number
                outputs[is_own] = np.einsum("km,mro->rko", shares, opinions[:, is_own])

        for member, own_shares in zip(members, shares.T, strict=True):
            k = float(member.grid.k[0])
            self._out[member.candidate] = Tried(member.candidate, "finished", k, errors[member], own_shares)
        for candidate, (leader, gap) in reversed(self._behind.items()):
            leading = self._out[leader].estimated if leader in self._out else None
            self._out[candidate] = self._out[candidate]._replace(estimated=None if leading is None else leading + gap)
        by_split = np.split(outputs, np.cumsum([len(split.rows) for split in self._splits])[:-1])
        unseen = [
            self._ensembles([replace(each, paths=[each.paths[number]]) for each in members], votes, grid, judges)
            for number in range(len(members[0].paths))
        ]
        return Searched(self._path(members, votes, grid, judges), by_split, list(self._out.values()), [*unseen])

    def _part_to_race(self) -> NumberedSplit | None:
        """A small copy of the first split, if that is large."""
        split, sample, most = self._splits[0], self.shared.sample, self.effort.scale * self.effort.raced_rows
        if split.train.sum() < 4 * most:
            return None
        chance = self.shared.seeds.rng(Purpose.ENSEMBLE).random(sample.table.n_rows)
        train, scored = (counts * (chance * counts.sum() < most) for counts in (split.train, split.scored))
        rows = np.flatnonzero(scored)
        return NumberedSplit(split.number, train, scored, rows, rows)

    def _first_answers(self, candidates: list[Candidate], split: NumberedSplit) -> dict[Candidate, Answered]:
        """The first split fixes each candidate's range of k."""
        self.pools.progress.start(f"Trying {len(candidates)} learners on {split.train.sum():,} rows", len(candidates))
        pieces = (answering(candidate, self.shared, None, split, True) for candidate in candidates)
        answers = zip(candidates, self.pools.run(pieces), strict=True)
        return {candidate: found[0] for candidate, answer in answers if (found := self._accepted(candidate, [answer]))}

    def _finalists(self, answers: dict[Candidate, Answered], split: NumberedSplit) -> list[Candidate]:
        """Those with most votes on this split. A single tree goes on too, to show what the ensemble gains on it."""
        judges = Judges.of(self.shared, [split])
        members = [member for each in answers if (member := Member.of(each, [answers[each]], judges))]
        if not members:
            return list(answers)
        order = judges.order(np.array([member.opinions[-1] for member in members]), judges.views[-1])
        by_votes = sorted(set(order), key=lambda member: (-order.count(member), order.index(member)))
        kept = by_votes[: self.effort.most_finalists(self.shared.sample)]
        errors = [self._error(member, judges) for member in members]
        leader = min(kept, key=errors.__getitem__)
        for number, member in enumerate(members):
            if number not in kept and not isinstance(member.candidate.learner, Tree):
                self._out[member.candidate] = Tried(member.candidate, "dropped", float(member.grid.k[0]))
                self._behind[member.candidate] = members[leader].candidate, errors[number] - errors[leader]
        return [candidate for candidate in answers if candidate not in self._out]

    def _members(self, first: dict[Candidate, Answered], judges: Judges) -> dict[Member, float]:
        """Each with its error."""
        later, members, progress = self._splits[1:], dict[Member, float](), self.pools.progress
        progress.start(self.shared.estimator.describe(self.shared.sample), len(first) * len(later))
        results = self.pools.run(
            answering(candidate, self.shared, answer.grid, split, self._averages_folds)
            for candidate, answer in first.items()
            for split in later
        )
        for candidate, answer in first.items():
            answers = self._accepted(candidate, [answer, *islice(results, len(later))])
            if answers and (member := Member.of(candidate, answers, judges)):
                members[member] = self._error(member, judges)
                progress.result(candidate.name, self.shared.metric.name, members[member])
        if not members:
            refusals = (tried.refusal for tried in self._out.values() if tried.refusal)
            raise NothingFittedError(next(refusals, "None of learner.candidates could be fitted to these rows."))
        return members

    def _accepted(self, candidate: Candidate, answers: list[Answered | BestkError]) -> list[Answered]:
        """All of them or, if the learner refused any split, none."""
        for answer in answers:
            if isinstance(answer, BestkError):
                self._out[candidate] = Tried(candidate, "not_fitted", refusal=str(answer))
                return []
        return [answer for answer in answers if isinstance(answer, Answered)]

    def _error(self, member: Member, judges: Judges) -> float:
        """Under the run's own metric."""
        metric, sample = self.shared.metric, self.shared.sample
        answers = Answers.of(member.honest_outputs(judges)[:, None], self.shared.weighed, judges.rows, judges.splits)
        return float(np.average(metric.row_losses(answers, metric.loss_for(sample))[:, 0], weights=answers.weights))

    def _path(self, members: list[Member], votes: Ints, grid: Grid, judges: Judges) -> GrowingCommittee:
        sample = self.shared.sample
        voting = [member for member, own in zip(members, votes.T, strict=True) if own.any()]
        if not self._averages_folds:
            self.pools.progress.start("Fitting all rows", len(voting))
            fits = (fit_of(each.candidate, self.shared, each.grid, sample.counts, 0) for each in voting)
            voting = [each.refitted(fit.path) for each, fit in zip(voting, self.pools.run_here(fits), strict=True)]
        return self._ensembles(voting, votes[:, votes.any(axis=0)], grid, judges)

    def _ensembles(self, members: list[Member], votes: Ints, grid: Grid, judges: Judges) -> GrowingCommittee:
        ballot = Ballot.of("mean", self.shared.sample, judges.loss)

        def model_of(member: Member) -> Predictor:
            mean = CommitteeModel(tuple(path.at(0) for path in member.paths), ballot)
            return Calibrated(mean, member.setting.blend) if member.setting.blend else mean

        return _Ensembles(grid, CommitteeModel(tuple(map(model_of, members)), ballot), votes)


class _Ensembles(GrowingCommittee):
    def at(self, position: int) -> Predictor:
        """For several labels, a committee for each, as any other learner gives a model for each."""
        return _by_label(super().at(position))


def _by_label(model: Predictor) -> Predictor:
    if not isinstance(model, CommitteeModel):
        return model
    members = [each.members for each in map(_by_label, model.members) if isinstance(each, EachLabel)]
    of_two = replace(model, ballot=Ballot("mean", CostLoss.zero_one(2).costs, np.zeros(2)))
    return EachLabel(tuple(replace(of_two, members=own) for own in zip(*members, strict=True))) if members else model
