from runner.report.verdict import verdict
from tests.runner.report.records import known_population, record_of


def words(record):
    return " ".join(verdict(record))


def test_it_gives_the_choice_its_errors_the_flat_region_the_stability_and_the_baseline():
    text = words(record_of())
    for fact in ("4 leaves", "30.0%", "apparent 15.0%", "32.0%", "25.0% to 39.0%", "2 to 8 leaves", "40% of redraws"):
        assert fact in text
    assert "simplest member is 2 leaves" in text
    assert "beats the majority rule (baseline error 50.0%)" in text
    assert "optimistic" not in text


def test_a_model_like_the_majority_rule_claims_no_signal():
    text = words(record_of(beats_baseline=False, baseline=0.35))
    assert "cannot be told from the majority rule" in text
    assert "beats" not in text
    assert "no better than" in words(record_of(beats_baseline=False, baseline=0.1))


def test_without_an_assessment_no_real_error_is_claimed():
    text = words(record_of(real_error=None))
    assert "not assessed" in text
    assert "interval" not in text


def test_a_population_adds_its_true_error_its_floor_and_its_rules():
    record = known_population(record_of())
    for fact in ("true error is 35.0% (computed exactly)", "Bayes error, 26.0%", "maximum-likelihood rule 36.0%"):
        assert fact in words(record)
    record["population"] |= {"exact": False, "fresh_rows": 20_000, "bayes_error": None, "rules": None}
    assert "on 20,000 fresh rows" in words(record)
    assert "Bayes" not in words(record)


def test_regression_is_in_plain_numbers_against_the_mean():
    text = words(record_of(loss="squared"))
    assert "mean squared error is 0.3000" in text
    assert "predicting the mean" in text


def test_an_optimistic_estimator_is_called_so_once():
    for description in ("a bootstrap", "a bootstrap (optimistic)"):
        record = record_of(resampling={"description": description, "splits": 9, "optimistic": True})
        assert words(record).count("optimistic") == 1
