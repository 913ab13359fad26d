"""Keeping result.json small. A regression tree on 200,000 rows has 100,000 values of k; curve.csv has them all."""

from runner.results.record import Record

MOST_POINTS = 1000


def thinned(record: Record) -> Record:
    """An ordinary curve stays whole. A long one keeps its simple end, its landmarks, and an even spread of the rest."""
    curve = record["curve"]
    if len(curve) <= MOST_POINTS:
        return record
    flat = record["flat_region"]
    named = {record["chosen"]["k"], flat["simplest"], flat["most_complex"]}
    _, least = min((point["estimated"], at) for at, point in enumerate(curve) if point["estimated"] is not None)
    kept = {*range(MOST_POINTS // 2), least, *(at for at, point in enumerate(curve) if point["k"] in named)}
    step = -(-len(curve) // (MOST_POINTS - len(kept)))
    kept.update(range(len(curve) - 1, 0, -step))
    return record | {"curve": [curve[at] for at in sorted(kept)]}
