"""Telling free text from categories, names and identifiers: its cells seldom recur, but their words do."""

import numpy as np
import pyarrow.compute as pc

from runner.data.arrow import Array, floats, from_numpy
from runner.data.types.levels import Levels
from runner.data.types.numerals import MANY_VALUES
from runner.data.types.words import UNSPACED, words_of

SAMPLED_TEXTS = 1000
SAMPLED_CHARACTERS = 200  # of each
FEWEST_TEXTS = 4
NEW_SHARE = 0.1  # of new rows, whose cell no category would have met
MOST_COPIES = 3  # of each text, in a table that repeats its rows
FEWEST_WORDS = 3  # in the average cell. With fewer, the cell is a label, and its words say no more than it does
LONGEST_NAME = 6  # words, in the average name of a person, product or place
SHARED_WORDS = 0.1  # of those in a cell, that another cell has too. The parts of an identifier are its own


def is_free_text(levels: Levels) -> bool:
    if not _has_new_cells(levels):
        return False
    sampled = np.arange(0, len(levels), len(levels) // SAMPLED_TEXTS + 1)
    texts = pc.utf8_slice_codeunits(levels.texts.take(from_numpy(sampled)), 0, SAMPLED_CHARACTERS)
    return _are_phrases(texts) and _share_words(texts)


def _has_new_cells(levels: Levels) -> bool:
    """The share of rows whose cell occurs once is the chance that the next row's is new (Good and Turing)."""
    n_filled = np.count_nonzero(levels.codes >= 0)
    if len(levels) < MANY_VALUES:
        return bool(len(levels) >= max(FEWEST_TEXTS, (1 - NEW_SHARE) * n_filled))
    return bool(MOST_COPIES * len(levels) >= n_filled or np.sum(levels.counts == 1) >= NEW_SHARE * n_filled)


def _are_phrases(texts: Array) -> bool:
    """Several words between spaces. A name may have several too, but they are few and have capitals."""

    def mean_count(pattern: str) -> float:
        return float(floats(pc.count_substring_regex(texts, pattern)).mean())

    n_words = max(mean_count(r"\pL\S*"), mean_count(UNSPACED * 2))
    is_name = n_words < LONGEST_NAME and 2 * mean_count(r"\s[^\s\pL]*\p{Lu}") > n_words - 1
    return n_words >= FEWEST_WORDS and not is_name


def _share_words(texts: Array) -> bool:
    words = words_of([Levels(np.arange(len(texts)), texts)])
    assert words is not None
    return bool(np.mean(np.bincount(words.word)[words.word] > 1) >= SHARED_WORDS)
