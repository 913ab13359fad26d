"""Slow, plain versions of what the tree kernel computes, written from the definitions."""

from itertools import combinations

import numpy as np


def impurity(y, criterion):
    """Times the number of rows."""
    if criterion == "squared":
        return ((y - y.mean()) ** 2).sum()
    shares = np.unique(y, return_counts=True)[1] / len(y)
    return len(y) * (1 - (shares**2).sum() if criterion == "gini" else -(shares * np.log(shares)).sum())


def candidate_splits(values, is_nominal):
    """Each as a flag for the rows on the left, in the order of the tie rule."""
    missing = np.isnan(values)
    known = np.unique(values[~missing])
    if is_nominal:
        filled = np.where(missing, -1, values)
        levels = np.unique(filled)
        return [np.isin(filled, subset) for size in range(1, len(levels)) for subset in combinations(levels, size)]
    splits = [values <= value for value in known] + [(values <= value) | missing for value in known]
    return [left for left in splits if left.any() and not left.all()]


def best_split(x, y, nominal, criterion, min_leaf):
    """(gain, column, rows on the left), or None."""
    whole, best = impurity(y, criterion), None
    for column in range(x.shape[1]):
        for left in candidate_splits(x[:, column], nominal[column]):
            if min(left.sum(), (~left).sum()) >= min_leaf:
                gain = whole - impurity(y[left], criterion) - impurity(y[~left], criterion)
                if best is None or gain > best[0] + 1e-9 * whole:
                    best = gain, column, left
    return best


def least_risk_by_leaves(branches, risk, node=0):
    """{leaves: the least risk of any pruning with that many}, by trying them all."""
    if branches.n_children[node] == 0:
        return {1: risk[node]}
    merged = {0: 0.0}
    for child in range(branches.first_child[node], branches.first_child[node] + branches.n_children[node]):
        below, so_far, merged = least_risk_by_leaves(branches, risk, child), merged, {}
        for leaves, cost in so_far.items():
            for more, added in below.items():
                merged[leaves + more] = min(merged.get(leaves + more, np.inf), cost + added)
    return {**merged, 1: risk[node]}


def lower_hull(risk_by_leaves):
    """The sizes that are the smallest best for some alpha of 0 or more."""
    sizes = [1]
    while True:
        here = sizes[-1]
        slopes = {
            size: (risk_by_leaves[here] - risk) / (size - here) for size, risk in risk_by_leaves.items() if size > here
        }
        steepest = max(slopes.values(), default=0)
        if steepest <= 1e-9:
            return sizes
        sizes.append(max(size for size, slope in slopes.items() if slope >= steepest * (1 - 1e-10)))
