"""What the nearest points say, for every number of neighbours from one search."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel, step
from learners.fitting.targets import NUDGE
from learners.neighbours.index import Index, Scratch, find_nearest, scratch_for
from learners.neighbours.points import Points

# Squared distances within this ratio are equal, but for rounding.
SAME_DISTANCE = 1 + 1e-9
SAME_VOTES = 1e-9
SHARES, MEAN, MEDIAN = 0, 1, 2


def vote(points: Points, index: Index, x: Floats, neighbours: Floats) -> Floats:
    """(rows, k, n_outputs), for rising numbers of neighbours that the points can supply."""
    n_outputs, summary = len(points.imaginary), ("shares", "mean", "median").index(points.summary)
    outputs = np.empty((len(x), len(neighbours), n_outputs))
    frequency = np.bincount(points.y, points.copies, n_outputs) if summary == SHARES else np.ones(1)
    ballot = (points.y.astype(np.float64), points.copies, points.imaginary, frequency / frequency.sum())
    scratch, tallies = scratch_for(index, int(neighbours[-1])), np.empty((3, n_outputs))
    _vote(index, points.place(x), scratch, neighbours, summary, *ballot, tallies, np.empty_like(index.order), outputs)
    return outputs


@lean_kernel
def _vote(
    index: Index,
    queries: Floats,
    scratch: Scratch,
    neighbours: Floats,
    summary: int,
    y: Floats,
    copies: Floats,
    imaginary: Floats,
    frequency: Floats,
    tallies: Floats,
    by_value: Ints,
    outputs: Floats,
) -> None:
    """Points at one distance form a ring. The ring that holds the k-th neighbour shares the votes that are left."""
    found, distances = scratch.found, scratch.distances
    inside, ring, claim = tallies[0], tallies[1], tallies[2]
    n_outputs, n_imaginary = len(imaginary), 1.0 if imaginary[0] else 0.0
    for row in range(len(queries)):
        n_found = find_nearest(index, queries[row], scratch)
        for output in range(n_outputs):
            inside[output], ring[output], claim[output] = 0.0, 0.0, -np.inf
        ring_start, ring_end, n_inside, n_ring = 0, 0, 0.0, 0.0
        for position in range(len(neighbours)):
            k = neighbours[position]
            while n_inside + n_ring < k and ring_end < n_found:
                for output in range(n_outputs):
                    inside[output], ring[output] = inside[output] + ring[output], 0.0
                ring_start, n_inside, n_ring = ring_end, n_inside + n_ring, 0.0
                while ring_end < n_found and distances[ring_end] <= distances[ring_start] * SAME_DISTANCE:
                    point = found[ring_end]
                    n_ring += copies[point]
                    if summary == SHARES:
                        label = np.uintp(y[point])
                        ring[label] += copies[point]
                        claim[label] = max(claim[label], frequency[label] / 2 - ring_start)
                    elif summary == MEAN:
                        ring[0] += copies[point] * y[point]
                    else:
                        _insert_by_value(by_value, ring_end, found, y)
                    ring_end += 1
            part, scale, answer = (k - n_inside) / n_ring, 1 / (k + n_imaginary), outputs[row, position]
            for output in range(n_outputs):
                answer[output] = (inside[output] + part * ring[output] + imaginary[output]) * scale
            if summary == SHARES:
                _settle_tie(answer, claim)
            elif summary == MEDIAN:
                answer[0] = _median(by_value[:ring_end], found, y, copies, ring_start, part, k)


@step
def _settle_tie(shares: Floats, claim: Floats) -> None:
    """Of the classes with most votes, favour the one with the nearest neighbour, then the more frequent one."""
    top, n_top = 0.0, 0
    for label in range(len(shares)):
        top = shares[label] if shares[label] > top else top
    for label in range(len(shares)):
        n_top += shares[label] > top - SAME_VOTES
    if n_top > 1:
        winner, best = 0, -np.inf
        for label in range(len(shares)):
            if shares[label] > top - SAME_VOTES and claim[label] > best:
                winner, best = label, claim[label]
            shares[label] *= 1 - NUDGE
        shares[winner] += NUDGE


@step
def _insert_by_value(by_value: Ints, newest: int, found: Ints, y: Floats) -> None:
    place = newest
    while place and y[found[by_value[place - 1]]] > y[found[newest]]:
        by_value[place] = by_value[place - 1]
        place -= 1
    by_value[place] = newest


@step
def _median(by_value: Ints, found: Ints, y: Floats, copies: Floats, ring_start: int, part: float, k: float) -> float:
    weight, lower, upper = 0.0, 0.0, 0.0
    for position in by_value:
        upper = y[found[position]]
        if weight < k / 2 - SAME_VOTES:
            lower = upper
        weight += copies[found[position]] * (part if position >= ring_start else 1.0)
        if weight > k / 2 + SAME_VOTES:
            break
    return (lower + upper) / 2
