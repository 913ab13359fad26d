"""The separate pieces of evidence in a sample with free text, and what the other columns leave of their target."""

import zlib

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import row_hashes, scrambled, sums_by
from learners.core.quiet import quiet_libraries
from learners.core.sample import Sample
from learners.core.table import Table
from learners.core.target import Amount
from learners.core.words import Words
from learners.fitting.additive import MOST_FITTED_EXAMPLES, terms_of
from learners.fitting.encoding import Encoding
from learners.fitting.many_levels import MOST_OUTPUTS
from learners.levels.columns import FEW_LEVELS
from learners.levels.examples import Examples, Hashes
from learners.levels.responses import Responses

# Where this share of the distinct rows differ from another in their target alone, equal rows are separate cases too.
COINCIDING_SHARE = 0.25
BENDS = (0.2, 0.4, 0.6, 0.8)  # the quantiles of a fit at which its link to the target may bend
DECIMALS = 10  # so that rounding does not order equal residuals


def examples_of(sample: Sample) -> Examples:
    """Equal rows are one example, so that weights, counts and repeated rows all show the same.

    The weights have a mean of 1, unless they are numbers of cases.
    """
    hashes, by_row, by_predictors = sample.table.shared(_kinds_of_rows)
    row_of_kind = np.full(len(hashes), -1)
    row_of_kind[by_row[sample.rows]] = sample.rows
    rows, weights = row_of_kind[row_of_kind >= 0], sums_by(by_row, sample.weights)[by_row]
    coincide = np.count_nonzero(np.bincount(by_predictors[rows])) < (1 - COINCIDING_SHARE) * len(rows)
    are_cases = bool(coincide and not (weights[rows] % 1).any())
    return Examples(sample, rows, hashes, are_cases, weights if are_cases else weights / weights[rows].mean())


def residuals_of(examples: Examples) -> Floats:
    """(examples, width), centred. For an amount they are ranks, so that an outlier lends no merit to its rare words."""
    table, weights = examples.sample.table, examples.weights_of(examples.rows)
    assert weights is not None
    residuals = Responses.of(table, examples.rows, MOST_OUTPUTS)(examples.rows)
    residuals -= np.average(residuals, 0, weights)
    if table.schema.columns:
        with quiet_libraries():
            terms = terms_of(table.x, examples, Encoding.plain(examples.sample, FEW_LEVELS).apply, residuals)
            for target, fitted in zip(residuals.T, _fit(terms, residuals, weights).T, strict=True):
                # A probability or a skewed amount is far from linear in the columns, but follows their sum.
                bent = np.maximum(fitted[:, None] - np.quantile(fitted, BENDS), 0)
                target -= _fit(np.column_stack([terms[:, 0], fitted, bent]), target[:, None], weights)[:, 0]
    if isinstance(table.schema.target, Amount):
        places = np.unique(residuals[:, 0].round(DECIMALS), return_inverse=True)[1]
        shares = sums_by(places, weights / weights.sum())
        residuals = (np.cumsum(shares) - shares / 2)[places, None]
    centred: Floats = residuals - np.average(residuals, 0, weights)
    return centred


def _fit(terms: Floats, targets: Floats, weights: Floats) -> Floats:
    """Least squares, on as many examples as are enough."""
    head, roots = slice(MOST_FITTED_EXAMPLES), np.sqrt(weights[:MOST_FITTED_EXAMPLES, None])
    fitted: Floats = terms @ np.linalg.lstsq(terms[head] * roots, targets[head] * roots, 10.0**-DECIMALS)[0]
    return fitted


def _kinds_of_rows(table: Table) -> tuple[Hashes, Ints, Ints]:
    """For each row a hash, its rank, and a number that is equal where the predictors are."""
    assert table.words is not None
    predictors = scrambled(row_hashes(table.x) + _text_hashes(table.words))
    marks = [each for each in (table.y, table.groups, table.time) if each is not None]
    hashes = scrambled(predictors + row_hashes(np.column_stack(marks).astype(np.float64)))
    return hashes, np.unique(hashes, return_inverse=True)[1], np.unique(predictors, return_inverse=True)[1]


def _text_hashes(words: Words) -> Hashes:
    """By spelling, because a word's code depends on the other rows."""
    spelt = np.array([zlib.crc32(spelling.encode(errors="replace")) for spelling in words.spellings], np.uint64)
    of_word = scrambled(spelt + ((words.column.astype(np.uint64) + np.uint64(1)) << np.uint64(32)))
    hashes: Hashes = np.diff(np.append(np.uint64(0), np.cumsum(of_word[words.word]))[words.first])
    return hashes
