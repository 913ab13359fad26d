from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB

from learners.core.contract import Family
from learners.core.errors import BestkError
from learners.core.sample import Sample
from learners.fitting.targets import shares
from learners.naive_bayes.learner import NaiveBayes
from tests.fits import fit, with_k
from tests.tables import mixed_table
from tests.texts import all_inputs, noise_texts, planted, with_texts

ON_WORDS = NaiveBayes(family=Family("words"))


def test_each_k_is_bernoulli_naive_bayes_on_the_best_words_times_the_evidence_of_the_columns():
    plain, rng = mixed_table(200), np.random.default_rng(0)
    plain = plain.weighted(rng.uniform(0.2, 2, 200))
    texts = planted(noise_texts(200, rng), "mark mark", rng.random(200) < 0.05 + 0.8 * (plain.y == 1))
    table = with_texts(plain, note=texts)
    path, of_columns = fit(with_k(ON_WORDS, 0, 1, 7, 10**6), table), fit(NaiveBayes(), plain).predict(plain.x)[:, -1]
    outputs, ranked = path.predict_inputs(all_inputs(table)), path.largest.vocabulary.spellings
    np.testing.assert_allclose(outputs[:, 0], of_columns)
    for position in (1, 2, 3):
        best = ranked[: int(path.grid.k[position])]
        has = np.array([[word in text.split() for word in best] for text in texts])
        of_words = BernoulliNB(fit_prior=False).fit(has, table.y, plain.weights).predict_proba(has)
        np.testing.assert_allclose(outputs[:, position], shares(of_words * of_columns), 1e-7)
        assert path.at(position).vocabulary.spellings == best
    assert ranked[0] == "mark" and path.at(1).importances(table.schema)[4] > 0.2


def test_the_table_decides_what_k_counts_unless_the_user_has():
    plain = mixed_table(20)
    table = with_texts(plain, note=["a"] * 20)
    assert [NaiveBayes().for_schema(each.schema).measure.noun for each in (plain, table)] == ["columns", "words"]
    assert NaiveBayes(family=Family("columns")).for_schema(table.schema).measure.noun == "columns"
    assert with_k(NaiveBayes(), 5).for_schema(table.schema) == replace(ON_WORDS, family=Family("words", (5,)))
    assert not ON_WORDS.has_shortcut(Sample.whole(table))
    with pytest.raises(BestkError, match="needs a column of free text"):
        ON_WORDS.for_schema(plain.schema)
