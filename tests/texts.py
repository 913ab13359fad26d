"""Tables with free text, made without the file reader."""

from collections import Counter
from dataclasses import replace

import numpy as np

from learners.core.words import Inputs, Words


def words_of(*columns):
    """Each column is a list of texts, whose words stand between spaces."""
    by_row = zip(*columns, strict=True)
    rows = [Counter((at, word) for at, text in enumerate(texts) for word in text.split()) for texts in by_row]
    keys = sorted({key for row in rows for key in row})
    code_of = {key: code for code, key in enumerate(keys)}
    entries = np.array([(code_of[key], row[key]) for row in rows for key in sorted(row)], np.int32).reshape(-1, 2)
    first = np.cumsum([0, *map(len, rows)])
    spellings, column = tuple(word for _, word in keys), np.array([at for at, _ in keys], np.int32)
    return Words(first, entries[:, 0].copy(), entries[:, 1].copy(), spellings, column)


def with_texts(table, **texts):
    return replace(table, schema=replace(table.schema, texts=tuple(texts)), words=words_of(*texts.values()))


def new_rows(texts, x=None):
    return Inputs(np.zeros((len(texts), 0)) if x is None else x, words_of(texts))


def all_inputs(table):
    return Inputs(table.x, table.words)


def noise_texts(n_rows, rng, length=8, n_words=500):
    """The words follow Zipf's law."""
    odds = 1 / np.arange(1, n_words + 1)
    return [" ".join(f"w{code}" for code in row) for row in rng.choice(n_words, (n_rows, length), p=odds / odds.sum())]


def planted(texts, word, flags):
    return [f"{text} {word}" if flag else text for text, flag in zip(texts, flags, strict=True)]
