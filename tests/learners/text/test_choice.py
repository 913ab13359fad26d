from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from learners.core.sample import Sample
from learners.core.words import Inputs
from learners.text.choice import FEWEST_BEST_WORDS, best_words, ranked_words
from learners.text.vocabulary import Vocabulary
from tests.tables import table_of
from tests.texts import noise_texts, planted, with_texts, words_of


def beside_a_column(texts, y, rng, regression=False):
    return with_texts(table_of(rng.normal(size=len(y)), y, regression=regression), note=texts)


def used(table, counts=None):
    return ranked_words(Sample.whole(table) if counts is None else Sample(table, counts)).vocabulary.spellings


def test_words_are_found_again_by_column_and_spelling():
    known = words_of(["b c"], ["a b"])
    vocabulary = Vocabulary.of(known, np.array([3, 1]))  # the second column's b, then the first column's c
    for each in (vocabulary, Vocabulary(vocabulary.spellings, vocabulary.column)):
        found = each.find(Inputs(np.zeros((3, 0)), words_of(["b new", "", "c c"], ["c", "a b", "b"])))
        assert found.matrix(found.times * 1.0).toarray().tolist() == [[0, 0], [1, 0], [1, 2]]
        assert each.only(np.array([1])).find(Inputs(np.zeros((1, 0)), known)).word.tolist() == [0]


def test_a_words_merit_is_the_likelihood_ratio_of_its_table_of_classes():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=300)
    has = rng.random(300) < 0.1 + 0.3 * y
    texts = planted(noise_texts(300, rng), "mark", has)
    ranked = ranked_words(Sample.whole(with_texts(table_of(np.zeros((300, 0)), y), note=texts)))
    counts = [np.bincount(y[flags]) for flags in (has, ~has)]
    assert ranked.vocabulary.spellings[0] == "mark"
    assert ranked.merit[0] == pytest.approx(chi2_contingency(counts, lambda_="log-likelihood").statistic)


@pytest.mark.parametrize("kind", ["classes", "rare class", "heavy tail", "weights", "bootstrap"])
def test_noise_is_seldom_believed(kind):
    believed = 0
    for seed in range(25):
        rng = np.random.default_rng(seed)
        y = {"rare class": np.arange(200) < 8, "heavy tail": rng.lognormal(0, 2, 200)}.get(kind, np.arange(200) % 3)
        table = beside_a_column(noise_texts(200, rng), y, rng, kind == "heavy tail")
        table = table.weighted(np.ceil(rng.lognormal(5, 1, 200))) if kind == "weights" else table
        believed += bool(used(table, Sample.whole(table).bootstrap(rng).counts if kind == "bootstrap" else None))
    assert believed <= 1


@pytest.mark.parametrize("n_groups", [5, 40])
def test_words_that_only_name_a_group_are_not_believed_but_a_word_that_carries_over_is(n_groups):
    rng, groups = np.random.default_rng(0), np.arange(400) % n_groups
    has, of_group = rng.random(400) < 0.5, rng.normal(size=n_groups)[groups]
    texts = [f"{text} name{group}" for text, group in zip(noise_texts(400, rng), groups, strict=True)]
    table = table_of(rng.normal(size=400), 2 * of_group + has, regression=True, groups=groups)
    assert used(with_texts(replace(table, groups=None), note=texts))[0].startswith("name")
    assert used(with_texts(table, note=texts)) == ()
    assert used(with_texts(replace(table, y=table.y + has), note=planted(texts, "mark", has)))[0] == "mark"


def test_a_text_is_believed_for_many_weak_words():
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    sides = (y[:, None] + (rng.random((400, 6)) < 0.25)) % 2
    texts = [" ".join(f"w{code}" for code in row) for row in 2 * rng.integers(200, size=(400, 6)) + sides]
    ranked = ranked_words(Sample.whole(beside_a_column(texts, y, rng)))
    assert len(ranked.vocabulary) > 350 and ranked.merit[0] < 18  # chance alone could give the best word that much


@pytest.mark.parametrize("regression", [True, False])
def test_a_word_is_found_behind_a_much_stronger_column(regression):
    rng = np.random.default_rng(0)
    x, has = rng.normal(size=800), rng.random(800) < 0.3
    y = (100 if regression else 2.5) * x + has + 0.2 * rng.normal(size=800)
    table = table_of(x, y if regression else y > 0, regression=regression)
    assert used(with_texts(table, note=planted(noise_texts(800, rng), "mark", has)))[0] == "mark"


def test_each_text_is_judged_by_itself_and_noise_is_kept_only_if_there_is_nothing_else():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    bare, noise = table_of(np.zeros((200, 0)), y), noise_texts(200, rng)
    both = Sample.whole(with_texts(bare, noise=noise, note=planted(noise_texts(200, rng), "mark", y)))
    assert set(ranked_words(both).vocabulary.column) == {1}
    assert len(best_words(Sample.whole(with_texts(bare, noise=noise)), 100)) == FEWEST_BEST_WORDS


def test_a_table_of_frequencies_shows_what_its_rows_would():
    table = with_texts(table_of(np.zeros(4), [0, 1, 0, 1]), note=["good", "good", "bad", "bad"])
    assert used(table) == ()
    assert used(table.weighted(np.array([90.0, 10, 20, 80]))) == ("bad", "good")


def test_the_best_words_are_those_that_stand_out():
    rng, y = np.random.default_rng(0), np.arange(2000) % 2
    texts = [f"{text} s{2 * rng.integers(30) + side}" for text, side in zip(noise_texts(2000, rng), y, strict=True)]
    best = best_words(Sample.whole(beside_a_column(texts, y, rng)), 300).spellings
    assert all(word.startswith("s") for word in best[:60]) and len(best) < 90


def test_the_order_of_the_rows_plays_no_part():
    rng, y = np.random.default_rng(0), np.arange(100) % 2
    texts = planted(noise_texts(100, rng), "mark", y)
    table = beside_a_column(texts, y, rng)
    assert used(with_texts(replace(table, x=table.x[::-1].copy(), y=table.y[::-1]), note=texts[::-1])) == used(table)
