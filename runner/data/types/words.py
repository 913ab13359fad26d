"""Splitting free text into words, in any script. Slow work is done once for each distinct run between spaces."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from learners.core.arrays import Ints
from learners.core.words import Words
from runner.data.arrow import Array, first_bytes, text_array, to_numpy, where
from runner.data.types.levels import Levels

# These scripts put no space between words, so each pair of neighbouring characters stands in for one.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\x{30FC}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_REWRITING = (
    (r"[\p{Cf}\x{FE00}-\x{FE0F}]", ""),  # unseen marks, such as a soft hyphen
    (r"[^\pL\pM\pN\p{So}\p{Sc}]+", " "),
    (rf"[\p{{So}}\p{{Sc}}]|{UNSPACED}+", r" \0 "),  # an emoji or a currency sign is a word by itself
    (UNSPACED, r"\0 \0"),  # ABC becomes A AB BC C
)


def words_of(columns: Sequence[Levels]) -> Words | None:
    """Case and punctuation play no part."""
    if not columns:
        return None
    split = [_split(levels.texts) for levels in columns]
    spellings = [own.texts.to_pylist() for _, own in split]
    starts = np.cumsum([0, *map(len, spellings)])
    n_rows, n_words = len(columns[0].codes), max(1, int(starts[-1]))
    keys = []
    for levels, (text, words), start in zip(columns, split, starts, strict=False):
        row, occurrence = _expanded(levels.codes, text, len(levels))
        keys.append(row * n_words + start + words.codes[occurrence])
    entries, counts = np.unique(np.concatenate(keys), return_counts=True)
    return Words(
        first=entries.searchsorted(np.arange(n_rows + 1) * n_words).astype(np.int64),
        word=(entries % n_words).astype(np.int32),
        count=counts.astype(np.int32),
        spellings=tuple(word for own in spellings for word in own),
        column=np.repeat(np.arange(len(columns), dtype=np.int32), np.diff(starts)),
    )


def _split(texts: Array) -> tuple[Ints, Levels]:
    """For each occurrence of a word: the position of its text, and the word. The distinct words are sorted."""
    text_of_run, runs = _flattened(pc.utf8_split_whitespace(texts))
    runs = Levels.encode(runs)
    run_of_word, words = _words_in_runs(runs.texts)
    found, occurrence = _expanded(runs.codes, run_of_word, len(runs))
    distinct = words.unique()
    distinct = distinct.take(pc.sort_indices(distinct))
    return text_of_run[found], Levels(to_numpy(pc.index_in(words, distinct), np.int32, -1)[occurrence], distinct)


def _words_in_runs(runs: Array) -> tuple[Ints, Array]:
    """For each word: the position of its run, and its spelling."""
    runs = text_array([unicodedata.normalize("NFKC", run).casefold() for run in runs.to_pylist()])
    for pattern, replacement in _REWRITING:
        runs = pc.replace_substring_regex(runs, pattern, replacement)
    run, words = _flattened(pc.ascii_split_whitespace(runs))
    is_word = first_bytes(words) > 0
    return run[is_word], where(words, is_word)


def _flattened(lists: Array) -> tuple[Ints, Array]:
    return to_numpy(pc.list_parent_indices(lists), np.int64, -1), lists.flatten()


def _expanded(codes: Ints, owners: Ints, n_owners: int) -> tuple[Ints, Ints]:
    """Joins each of `codes` to the items that it owns, where -1 owns none: a position in each. `owners` is rising."""
    n_owned = np.bincount(owners, minlength=n_owners + 1)
    sizes = n_owned[codes]
    shifts = (np.cumsum(n_owned) - n_owned)[codes] - (np.cumsum(sizes) - sizes)
    positions = np.repeat(np.arange(len(codes)), sizes)
    return positions, shifts[positions] + np.arange(len(positions))
