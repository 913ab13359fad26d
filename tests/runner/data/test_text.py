"""Free text is told from categories, names and identifiers, and split into words."""

import uuid
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.core.loss import LogLoss
from runner.data.arrow import text_array
from runner.data.new_rows import NewRows
from runner.data.sources import Frame
from runner.data.types.levels import Levels
from runner.data.types.words import words_of
from runner.results.model_entries import entries_of, read_entries

RNG = np.random.default_rng(0)
VOCABULARY = [a + b + c for a in "bdklmt" for b in "aeiou" for c in "nrs"]
Y = RNG.choice(["u", "v"], 300)


def phrases(n_words, n_different=300, vocabulary=VOCABULARY, space=" "):
    different = [space.join(RNG.choice(vocabulary, n_words)) for _ in range(n_different)]
    return [different[row % n_different] for row in range(300)]


def load(cells, **options):
    return Frame(pd.DataFrame({"x": np.arange(300) % 7 / 2, "t": cells, "y": Y}), target="y", **options).load(0)


def bags(words):
    """For each row, the count of each (column, word)."""
    names = list(zip(words.column.tolist(), words.spellings, strict=True))
    entries = [slice(*ends) for ends in zip(words.first, words.first[1:], strict=False)]
    return [{names[word]: n for word, n in zip(words.word[at], words.count[at], strict=True)} for at in entries]


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        (phrases(3), "text"),
        (phrases(400), "text"),
        (phrases(8, 100), "text"),
        ([text.upper() for text in phrases(8)], "text"),
        ([f"On 3 May, {text}: 12.5%" for text in phrases(4)], "text"),
        (["no comment"] * 240 + phrases(6)[:60], "text"),
        (phrases(12, vocabulary=list("天地人山水火木金土日月"), space=""), "text"),
        (phrases(8, 30), "nominal"),
        (phrases(2, 150), "nominal"),
        ([text.title() for text in phrases(4, 150)], "nominal"),
        ([text.title() for text in phrases(3)], "ignored"),
        (phrases(3, vocabulary=list("天地人山水火木金土日月王李张刘陈杨黄赵"), space=""), "ignored"),
        ([f"{text}@example.com" for text in phrases(3, space=".")], "ignored"),
        ([" ".join(f"k{uuid.UUID(bytes=RNG.bytes(16)).hex}" for _ in range(4)) for _ in range(300)], "ignored"),
    ],
)
def test_what_counts_as_free_text(cells, role):
    assert "t" in load(cells).summary[role]


def test_options_overrule_the_guess():
    assert load(phrases(2), text=("T",)).summary["text"] == ["t"]
    assert load(phrases(8), nominal=("t",)).summary["nominal"] == ["t"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The cat's hat,\r\nthe CAT!", ["the", "cat", "s", "hat", "the", "cat"]),
        ("Cafe\u0301 café Stra\xadße STRASSE", ["café", "café", "strasse", "strasse"]),
        ("£5 👍\ufe0f👍 ...", ["£", "5", "👍", "👍"]),
        ("हिन्दी भाषा। 한국어", ["हिन्दी", "भाषा", "한국어"]),
        ("爱北京。iPhone手机", ["爱", "爱北", "北京", "京", "iphone", "手", "手机", "机"]),
        ("", []),
    ],
)
def test_words_in_any_script(text, words):
    assert bags(words_of([Levels.of(text_array([text]))])) == [Counter((0, word) for word in words)]


@given(st.lists(st.tuples(*[st.text("abC ,", max_size=12)] * 2), min_size=1, max_size=8))
def test_each_row_has_its_own_words_of_each_column(rows):
    words = words_of([Levels.of(text_array(cells)) for cells in zip(*rows, strict=True)])
    split = [[(at, w) for at in (0, 1) for w in row[at].lower().replace(",", " ").split()] for row in rows]
    assert bags(words) == list(map(Counter, split))
    assert list(zip(words.column, words.spellings, strict=True)) == sorted({pair for row in split for pair in row})


def test_a_table_may_be_all_text_and_new_rows_have_their_own_words(read):
    frame = pd.DataFrame({"t": phrases(8), "y": Y})
    dataset = Frame(frame, target="y").load(0)
    table = dataset.table
    arff = "@relation r\n@attribute t string\n@attribute y {u,v}\n@data\n"
    arff += "".join(f"'{text}',{label}\n" for text, label in frame.to_numpy())
    assert (
        read(arff).summary["digest"] == read(frame.to_csv(index=False)).summary["digest"] == dataset.summary["digest"]
    )
    assert dataset.summary["digest"] != Frame(frame.assign(t=phrases(8)), target="y").load(0).summary["digest"]
    assert (table.x.shape, table.schema.texts, table.groups) == ((300, 0), ("t",), None)
    schema, _, spelling = read_entries(entries_of(table.schema, LogLoss(), dataset.spelling))
    ((_, rows),) = NewRows(schema, spelling, {}).chunks(pd.DataFrame({"T": ["skip", frame["t"][5], "New!", None]}))
    inputs = rows.inputs(range(1, 4))
    assert (inputs.x.shape, bags(inputs.words)) == ((3, 0), [bags(table.words)[5], {(0, "new"): 1}, {}])


def test_rows_are_copies_only_if_their_texts_are():
    frame = pd.DataFrame({"x": np.arange(300) % 2, "t": phrases(8), "y": Y})
    again = frame[:40].assign(t=frame["t"].str.upper())
    groups = Frame(pd.concat([frame, again]), target="y").load(0).table.groups
    np.testing.assert_array_equal(groups, [*range(300), *range(40)])


def test_a_text_that_only_one_class_has_is_left_out():
    assert load(np.where(Y == "u", phrases(8), "N/A")).summary["ignored"] == {"t": "filled for one class only"}
