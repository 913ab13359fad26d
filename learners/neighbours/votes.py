"""What the nearest points say, for every number of neighbours from one search."""

import math
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import lean_kernel, step
from learners.fitting.targets import NUDGE
from learners.neighbours.index import Index
from learners.neighbours.points import Points
from learners.neighbours.search import BATCH, Shortlists, in_tree_order, measure, shortlist, shortlists_for

# Squared distances within this ratio are equal, but for rounding.
SAME_DISTANCE = 1 + 1e-9
SAME_VOTES = 1e-9
SPARE_POINTS = 1.2
SHARES, MEAN, MEDIAN = 0, 1, 2


class Voting(NamedTuple):
    neighbours: Floats  # (k,), falling
    summary: int  # SHARES, MEAN or MEDIAN
    level: float  # of the quantile that stands for the median
    y: Floats  # (points,)
    copies: Floats  # (points,)
    imaginary: Floats  # (n_outputs,)
    frequency: Floats  # (n_outputs,)
    tallies: Floats  # (3, n_outputs): working memory
    by_value: Ints  # (points,): working memory


def vote(points: Points, index: Index, x: Floats, neighbours: Floats) -> Floats:
    """(rows, k, n_outputs), for falling numbers of neighbours that the points can supply."""
    n_outputs, summary = len(points.imaginary), ("shares", "mean", "median").index(points.summary)
    frequency = np.bincount(points.y, points.copies, n_outputs) if summary == SHARES else np.ones(1)
    voters = points.y.astype(np.float64), points.copies, points.imaginary, frequency / frequency.sum()
    voting = Voting(neighbours, summary, points.level, *voters, np.empty((3, n_outputs)), np.empty_like(index.order))
    queries, outputs = points.place(x), np.empty((len(x), len(neighbours), n_outputs))
    rows, lists = in_tree_order(index, queries), shortlists_for(index)
    # Where some points weigh less than 1, the first guess at how many make up k neighbours can fall short.
    n_wanted = math.ceil(neighbours[0] / max(points.copies.min(), points.copies.mean() / SPARE_POINTS))
    while len(rows):
        is_short = np.zeros(len(rows), np.bool_)
        _vote_on_each(index, queries[rows], rows, n_wanted, lists, voting, outputs, is_short)
        rows, n_wanted = rows[is_short & (n_wanted < len(points.y))], 2 * n_wanted
    return outputs


@lean_kernel
def _vote_on_each(
    index: Index,
    queries: Floats,
    rows: Ints,
    n_wanted: int,
    lists: Shortlists,
    voting: Voting,
    outputs: Floats,
    is_short: Flags,
) -> None:
    """`queries` (rows, columns) are in the tree's order; `rows` are their lines in `outputs` (rows, k, n_outputs)."""
    for query in range(len(queries)):
        if query % BATCH == 0:
            shortlist(index, queries[query : query + BATCH], n_wanted, lists)
        n_found = measure(index, queries[query], query % BATCH, n_wanted, lists)
        reached = _count(voting, lists.found[:n_found], lists.distances, outputs[rows[query]])
        # Past the points that were wanted, the shortlist is sure to hold only those tied with the last of them.
        sure = lists.distances[min(n_wanted, n_found) - 1]
        is_short[query] = reached > sure


@step
def _count(voting: Voting, found: Ints, distances: Floats, outputs: Floats) -> float:
    """Points at one distance form a ring. The ring that holds the k-th neighbour shares the votes that are left.

    `found` and `distances` are (shortlisted,), nearest first, and `outputs` is (k, n_outputs).
    Returns the distance of the last ring, which is infinite if the points found were too few.
    """
    y, copies, imaginary = voting.y, voting.copies, voting.imaginary
    inside, ring, claim = voting.tallies[0], voting.tallies[1], voting.tallies[2]
    n_outputs, n_imaginary = len(imaginary), 1.0 if imaginary[0] else 0.0
    for output in range(n_outputs):
        inside[output], ring[output], claim[output] = imaginary[output], 0.0, -np.inf
    ring_start, ring_end, n_inside, n_ring = 0, 0, 0.0, 0.0
    for position in range(len(outputs) - 1, -1, -1):
        k = voting.neighbours[position]
        while n_inside + n_ring < k and ring_end < len(found):
            for place in range(ring_start, ring_end):
                label = np.uintp(y[found[place]] if voting.summary == SHARES else 0.0)
                inside[label], ring[label] = inside[label] + ring[label], 0.0
            ring_start, n_inside, n_ring = ring_end, n_inside + n_ring, 0.0
            while ring_end < len(found) and distances[ring_end] <= distances[ring_start] * SAME_DISTANCE:
                point = np.uintp(found[ring_end])
                n_ring += copies[point]
                if voting.summary == SHARES:
                    label = np.uintp(y[point])
                    ring[label] += copies[point]
                    claim[label] = max(claim[label], voting.frequency[label] / 2 - ring_start)
                elif voting.summary == MEAN:
                    ring[0] += copies[point] * y[point]
                else:
                    _insert_by_value(voting.by_value, ring_end, found, y)
                ring_end += 1
        part, scale, answer = (k - n_inside) / n_ring, 1 / (k + n_imaginary), outputs[position]
        for output in range(n_outputs):
            answer[output] = (inside[output] + part * ring[output]) * scale
        if voting.summary == SHARES:
            _settle_tie(answer, claim)
        elif voting.summary == MEDIAN:
            answer[0] = _quantile(voting.by_value[:ring_end], found, y, copies, ring_start, part, k * voting.level)
    return distances[ring_start] if n_inside + n_ring >= voting.neighbours[0] - SAME_VOTES else np.inf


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
def _quantile(
    by_value: Ints, found: Ints, y: Floats, copies: Floats, ring_start: int, part: float, goal: float
) -> float:
    weight, lower, upper = 0.0, 0.0, 0.0
    for position in by_value:
        upper = y[found[position]]
        if weight < goal - SAME_VOTES:
            lower = upper
        weight += copies[found[position]] * (part if position >= ring_start else 1.0)
        if weight > goal + SAME_VOTES:
            break
    return (lower + upper) / 2
