from runner.report.columns import coefficients_table, explain_coefficients
from tests.runner.report.records import prices_record, record_of


def terms(label):
    given = [(None, None, -2.0), ("income", None, 0.000012), ("ward", "a", -0.693147)]
    return [{"column": column, "level": level, "label": label, "value": value} for column, level, value in given]


def test_log_odds_come_with_their_factors_however_small_the_unit():
    record = record_of(coefficients=terms("ill"))
    assert coefficients_table(record) == [
        ["term", "coefficient", "factor"],
        ["(intercept)", "-2.000", "-"],
        ["income", "0.00001200", "1.000012"],
        ["ward: a", "-0.6931", "0.5000"],
    ]
    assert "odds of 'ill'" in explain_coefficients(record)
    record["goal"]["calibrated"] = True
    assert "before the probabilities are calibrated" in explain_coefficients(record)


def test_a_regression_adds_its_terms_unless_it_is_fitted_to_logarithms():
    record = prices_record() | {"coefficients": terms(None)}
    assert coefficients_table(record)[0] == ["term", "coefficient"]
    assert "adds the coefficient to the predicted 'price'" in explain_coefficients(record)
    assert "multiplies" in explain_coefficients(record | {"loss": "squared_log"})


def test_terms_of_several_classes_say_whose_they_are():
    rows = coefficients_table(record_of(coefficients=terms("ill") + terms("well")))
    assert [row[1] for row in rows] == ["for", "ill", "ill", "well", "well", "ill", "well"]
    assert rows[-1][0] == "(intercept)"
