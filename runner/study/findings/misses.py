"""How far the predictions of an amount fall from the truth, and where they fall furthest."""

import numpy as np

from learners.core.arrays import Floats
from runner.study.fields import Misses, PredictionBand

MOST_BANDS, FEWEST_ROWS_IN_BAND = 10, 30


def misses(predicted: Floats, truth: Floats, weights: Floats) -> Misses:
    half, nine_in_ten = _quantiles(np.abs(predicted - truth), weights, [0.5, 0.9])
    n_bands = min(max(len(truth) // FEWEST_ROWS_IN_BAND, 1), MOST_BANDS)
    # Equal predictions share a band, so there may be fewer.
    band_of = np.searchsorted(_quantiles(predicted, weights, (np.arange(1, n_bands) / n_bands).tolist()), predicted)
    inside = (band_of == band for band in np.unique(band_of[weights > 0]))
    bands = [_band(predicted[rows], truth[rows], weights[rows]) for rows in inside]
    return {"half": half, "nine_in_ten": nine_in_ten, "bands": bands}


def _band(predicted: Floats, truth: Floats, weights: Floats) -> PredictionBand:
    low, high = _quantiles(truth, weights, [0.1, 0.9])
    return {
        "predicted": float(np.average(predicted, weights=weights)),
        "actual": float(np.average(truth, weights=weights)),
        "low": low,
        "high": high,
        "miss": float(np.average(np.abs(predicted - truth), weights=weights)),
    }


def _quantiles(values: Floats, weights: Floats, shares: list[float]) -> list[float]:
    return [float(value) for value in np.quantile(values, shares, weights=weights, method="inverted_cdf")]
