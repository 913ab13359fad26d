import re

from runner.report.page import report_page
from runner.report.verdict import verdict
from tests.runner.report.records import (
    class_scores,
    known_population,
    labels_record,
    prices_record,
    ranking_record,
    record_of,
)


def words(record):
    return " ".join(verdict(record))


def test_it_gives_the_choice_its_errors_the_flat_region_and_the_baseline():
    text = words(record_of())
    for fact in ("4 leaves", "30.0%", "apparent 15.0%", "32.0%", "25.0% to 39.0%", "2 to 8 leaves"):
        assert fact in text
    assert "beats the majority rule (baseline error 50.0%)" in text
    assert "optimistic" not in text


def test_it_is_short_and_leaves_the_method_to_the_page():
    record = record_of()
    record["goal"]["calibrated"] = True
    assert len(verdict(record)) <= 6 and len(words(record).split()) <= 120
    page = report_page(record, [])
    for fact in ("40% of redraws", "simplest member is 2 leaves", "allows for the luck", "<dfn>calibrated"):
        assert fact in page


def test_an_ensemble_of_one_is_not_set_against_itself():
    record = record_of()
    (own,) = record["search"]
    member = own | {"status": "finished", "within": own["learner"]}
    record["search"] += [member | {"learner": "svm", "estimated": 0.29, "share": 1}, member | {"estimated": 0.35}]
    assert "is svm alone" in words(record) and "has 35.0% (5.0% worse)" in words(record)
    assert "best single" not in words(record)
    record["search"][1]["share"] = record["search"][2]["share"] = 0.5
    assert "best single learner, svm, has 29.0%" in words(record)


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
    assert "typical miss is 0.5477" in text
    assert "predicting the mean" in text


def test_an_optimistic_estimator_is_called_so_once():
    for description in ("a bootstrap", "a bootstrap (optimistic)"):
        record = record_of(resampling={"description": description, "splits": 9, "optimistic": True})
        assert words(record).count("optimistic") == 1


def test_it_begins_with_how_often_it_is_wrong_what_it_misses_and_the_columns():
    wrong, _, missed, columns, *_ = verdict(record_of())
    assert "about 32 in 100 rows" in wrong
    assert missed.startswith("It misses 32% of the rows that are 'ill', and 0% of those that are 'well'.")
    assert "right 100% of the time" in missed
    assert columns == "It relies most on 'age' (75%) and 'ward' (25%)."


def test_of_many_classes_it_names_the_worst_and_the_commonest_mistake():
    scores = class_scores(list("abc")) | {"confusion": [[90, 10, 0], [0, 50, 0], [0, 2, 2]]}
    text = words(record_of(diagnostics=scores))
    assert "worst on 'c': it misses 50% of those rows, most often taking them for 'b'" in text
    assert "83% of them all, is to take 'a' for 'b'" in text


def test_a_model_with_one_answer_has_no_lowest_and_highest_predictions():
    assert "Its lowest predictions" in words(prices_record())
    assert "Its lowest predictions" not in words(prices_record() | {"importances": {"age": 0}})


def test_columns_are_not_vouched_for_without_a_signal():
    assert "may be chance" in words(record_of(beats_baseline=False))
    assert "uses no column" in words(record_of(importances={"age": 0}))
    assert "relies most on 'age' (100%)." in words(record_of(importances={"age": 1, "ward": 1e-16}))
    assert "cannot tell which columns" in words(record_of(importances=None))


def test_names_that_differ_only_in_the_middle_are_told_apart():
    question = "All things considered, how satisfied are you with the {} of the product that you bought from us?"
    text = words(record_of(importances={question.format("price"): 0.9, question.format("taste"): 0.1}))
    assert "price" in text
    assert "taste" in text


def test_prices_lead_with_the_miss_in_their_own_units():
    record = prices_record()
    assert verdict(record)[0].startswith("Expect a typical miss of 95,979 in 'price' on new rows (95% interval 80,000")
    assert "1 in 10 by more than 150,000" in words(record)
    assert not re.search(r"\de[+-]\d", words(record))


def test_a_score_is_shown_in_place_of_its_error_with_the_positive_class():
    record = ranking_record()
    assert "real AUC of 0.680 on new rows (95% interval 0.610 to 0.750)" in verdict(record)[0]
    assert "wrong class to about 19 in 100 rows" in words(record)
    assert "is 'ill', the rarer" in words(record)
    record["goal"] |= {"positive": "well", "positive_is_default": False, "thresholds": {"well": 0.31}}
    assert "is 'well', as you set" in words(record)
    assert "It misses 0% of the rows that are 'well'" in words(record)
    assert "'well' above a probability of 31.0%" in words(record)


def test_several_labels_name_those_missed_most():
    text = words(labels_record())
    assert "about 32 in 100 labels will be wrong" in text
    assert "misses 'rash' in 60% and 'fever' in 10%" in text
    assert "got about 10 in 100 labels wrong" in words(labels_record() | {"loss": "f1"})
