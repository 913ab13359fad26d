"""The vocabularies that learners take from a training part."""

from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.sample import Sample
from learners.text.evidence import Evidence
from learners.text.vocabulary import Vocabulary

# Of the best words, about this share may be noise. They look as good to a learner as the real ones do.
NOISE_SHARE = 0.2
FEWEST_BEST_WORDS = 20  # a text may be believed although no one word of it stands out


class RankedWords(NamedTuple):
    vocabulary: Vocabulary  # the best word first
    merit: Floats  # a chi-square for each
    examples: Floats  # how many hold each


def ranked_words(sample: Sample, most: int | None = None) -> RankedWords:
    if sample.table.words is None:
        return RankedWords(Vocabulary(), np.zeros(0), np.zeros(0))
    evidence = Evidence(sample)
    codes = _best_first(sample, evidence)[:most]
    return RankedWords(Vocabulary.of(sample.table.words, codes), evidence.merit[codes], evidence.word_weights[codes])


def best_words(sample: Sample, most: int) -> Vocabulary:
    """Those that chance would not explain, by the rule of Benjamini and Hochberg."""
    assert sample.table.words is not None
    evidence = Evidence(sample)
    codes = _best_first(sample, evidence)
    expected_by_chance = evidence.chances(evidence.merit[codes[:most]]) * len(codes)
    places = np.arange(1, len(expected_by_chance) + 1)
    n_words = places[expected_by_chance <= NOISE_SHARE * places].max(initial=min(FEWEST_BEST_WORDS, most))
    return Vocabulary.of(sample.table.words, codes[:n_words])


def _best_first(sample: Sample, evidence: Evidence) -> Ints:
    """The codes of the words that the sample holds in a text that is believed. Equal ones go by their spelling."""
    schema, words, is_used = sample.table.schema, sample.table.words, evidence.word_weights > 0
    assert words is not None
    # With no other column to harm, even a doubtful text is better than none.
    if len(schema.names) > 1:
        is_believed = np.array([evidence.is_believed(column) for column in range(len(schema.texts))])
        if schema.columns or is_believed.any():
            is_used &= is_believed[words.column]
    codes = np.flatnonzero(is_used)
    return codes[np.argsort(-evidence.merit[codes], kind="stable")]
