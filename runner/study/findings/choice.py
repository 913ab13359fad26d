"""The curve, the choice and the other candidates, as plain values."""

from collections.abc import Iterator

import numpy as np

from learners.core.arrays import Floats
from runner.study.assessment.redraws import Redraws
from runner.study.design.design import Plan
from runner.study.fields import FlatRegion, Point, SearchEntry, Stability
from runner.study.search.candidates import Candidate
from runner.study.search.curve import Curve
from runner.study.search.trial import Trial
from runner.study.search.tuner import Tuned


def points(curve: Curve, true: Floats | None) -> list[Point]:
    truths = np.full(len(curve.k), np.nan) if true is None else np.where(curve.fitted, true, np.nan)
    errors = np.array([curve.apparent, curve.estimated, curve.se, truths])
    columns = np.where(np.isfinite(errors), errors.astype(object), None).tolist()  # type: ignore[call-overload]
    return [
        {"k": k, "apparent": apparent, "estimated": estimated, "se": se, "true": truth}
        for k, apparent, estimated, se, truth in zip(_plain_ks(curve.k), *columns, strict=True)
    ]


def flat_region(curve: Curve) -> FlatRegion:
    flat = curve.k[curve.within_se()]
    return {"simplest": _plain_k(flat[0]), "most_complex": _plain_k(flat[-1])}


def stability(redraws: Redraws) -> Stability | None:
    """None where no k is chosen, or where the rule does not read the estimated error."""
    winner, positions = redraws.tuned.winner, redraws.positions_in_winner
    if winner.curve.bound is not None or winner.curve.fitted.sum() == 1:
        return None
    flat, tenth = winner.curve.within_se().nonzero()[0], len(positions) // 10
    low, high = sorted(winner.curve.k[np.sort(positions)[[tenth, -1 - tenth]]].tolist())
    return {
        "same": float(np.mean(positions == winner.position)),
        "in_flat_region": float(np.mean((flat[0] <= positions) & (positions <= flat[-1]))),
        "low": _plain_k(low),
        "high": _plain_k(high),
    }


def search_entries(plan: Plan, tuned: Tuned) -> list[SearchEntry]:
    """A dropped candidate met only some splits, so its error is its leader's least plus the gap on those."""
    entries = {}
    for trial in tuned.trials:
        status = "chosen" if trial is tuned.winner else "finished"
        entries[trial.candidate] = _entry(trial.candidate, status, trial.k, trial.estimated)
    least = {trial.candidate: float(np.nanmin(trial.curve.estimated)) for trial in tuned.trials}
    for dropped in reversed(tuned.dropped):
        candidate, k = dropped.entrant.candidate, dropped.entrant.evaluation.grid.k[dropped.position]
        least[candidate] = least.get(dropped.behind.candidate, tuned.winner.estimated) + dropped.gap
        entries[candidate] = _entry(candidate, "dropped", k, least[candidate])
    listed = [
        entries.get(candidate) or _entry(candidate, "not_fitted" if candidate in plan.candidates else "other_task")
        for candidate in plan.design.candidates
    ]
    return [*listed, *(entry for trial in tuned.trials for entry in _tried_within(trial))]


def _tried_within(trial: Trial) -> Iterator[SearchEntry]:
    searched = trial.entrant.evaluation.searched
    for tried in searched.tried if searched else ():
        share = 0.0 if tried.shares is None else float(tried.shares[trial.position])
        entry = _entry(tried.candidate, tried.status, tried.k, tried.estimated)
        yield entry | {"within": trial.candidate.name, "share": share}


def _entry(candidate: Candidate, status: str, k: float | None = None, estimated: float | None = None) -> SearchEntry:
    return {
        "learner": candidate.name,
        "settings": dict(candidate.settings),
        "measure": candidate.learner.measure.noun,
        "k": None if k is None else _plain_k(k),
        "estimated": estimated,
        "status": status,
    }


def _plain_k(k: float) -> float:
    return _plain_ks(np.array([k], np.float64))[0]


def _plain_ks(ks: Floats) -> list[float]:
    """12 leaves rather than 12.0."""
    plain, is_whole = ks.astype(object), (np.floor(ks) == ks) & (np.abs(ks) < 2**53)
    plain[is_whole] = ks[is_whole].astype(np.int64)
    return list(plain.tolist())
