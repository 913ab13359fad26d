"""Which columns matter to a model, and a linear model's coefficients."""

import math
from collections import Counter

from runner.common.text import shorten
from runner.report.wording import format_number, format_share, join_words, quoted
from runner.results.record import Record, Term

LEADING_COLUMNS, COLUMNS_NAMED = 5, 3
NEGLIGIBLE = 0.01  # of the first column's share; a column below it would be named as "0%"
SHORT_NAME, LONG_NAME = 60, 300
LOG_LOSSES = {"poisson": "the prediction", "squared_log": "1 + the prediction"}  # whose logarithm the terms add to


def used_columns(record: Record) -> list[tuple[str, float]]:
    """With their shares, the greatest first."""
    shares = (record["importances"] or {}).items()
    return sorted(((name, share) for name, share in shares if share > 0), key=lambda item: -item[1])


def is_constant(record: Record) -> bool:
    return record["importances"] is not None and not used_columns(record)


def leading_columns(record: Record) -> list[tuple[str, float]]:
    """With short names, unless that would hide how they differ, as the questions of a survey may in one word."""
    clear = _clear_columns(record)
    used = [(name, share) for name, share in used_columns(record) if name in clear or not clear]
    namesakes = Counter(shorten(name, SHORT_NAME) for name in record["importances"] or {})
    return [
        (shorten(name, SHORT_NAME if namesakes[shorten(name, SHORT_NAME)] == 1 else LONG_NAME), share)
        for name, share in used[:LEADING_COLUMNS]
        if share >= NEGLIGIBLE * used[0][1]
    ]


def columns_that_matter(record: Record) -> str:
    explanation = record.get("explanation")
    if record["importances"] is None and not explanation:
        return "This run cannot tell which columns matter."
    if record["importances"] is None and explanation and explanation["importances"]:
        return "No one column matters: swapping the cells of any one between rows does no harm."
    if not (used := leading_columns(record)):
        return "It uses no column: every row gets the same answer."
    named = join_words([f"'{name}' ({format_share(share, 0)})" for name, share in used[:COLUMNS_NAMED]])
    is_alone = len(explanation["importances"] if explanation else used_columns(record)) == 1
    sentence = f"It relies on one column alone, '{used[0][0]}'" if is_alone else f"It relies most on {named}"
    has_signal = record["beats_baseline"] or record["rare_class"]
    is_sure = has_signal and (not explanation or _clear_columns(record))
    return f"{sentence}." if is_sure else f"{sentence}, but that may be chance."


def _clear_columns(record: Record) -> set[str]:
    """Those whose whole interval lies above 0."""
    explanation = record.get("explanation")
    return {each["column"] for each in explanation["importances"] if each["low"] > 0} if explanation else set()


def coefficients_table(record: Record) -> list[list[str]]:
    """A header, then the terms that matter most first. Empty unless the model is linear."""
    if not (terms := record["coefficients"]):
        return []
    has_several_labels = len({term["label"] for term in terms}) > 1
    if has_several_labels:  # their intercepts would fill the first rows
        terms = sorted(terms, key=lambda term: term["column"] is None)
    columns = {"term": [_term_name(term) for term in terms]}
    if has_several_labels:
        columns["for"] = [term["label"] or "" for term in terms]
    columns["coefficient"] = [format_number(term["value"]) for term in terms]
    if _multiplied(record, terms):
        columns["factor"] = [_factor(term) for term in terms]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def explain_coefficients(record: Record) -> str:
    step = "One more unit of a column (a day, for a date), or having the level or word named,"
    if not (multiplied := _multiplied(record, record["coefficients"] or [])):
        return f"{step} adds the coefficient to the predicted {quoted(record['data']['target'])}."
    when = ", before the probabilities are calibrated" if record["goal"]["calibrated"] else ""
    return f"{step} multiplies {multiplied} by the factor{when}. The coefficient is the factor's logarithm."


def _multiplied(record: Record, terms: list[Term]) -> str | None:
    """What the terms multiply, where they are not simply added to the prediction."""
    labels = {term["label"] for term in terms if term["label"] is not None}
    if len(labels) == 1:
        return f"the odds of {quoted(labels.pop())}"
    if labels:
        return "the odds of that label" if record["data"]["labels"] else "the relative chance of that class"
    return LOG_LOSSES.get(record["loss"])


def _term_name(term: Term) -> str:
    if term["column"] is None:
        return "(intercept)"
    return term["column"] if term["level"] is None else f"{term['column']}: {term['level']}"


def _factor(term: Term) -> str:
    """With enough decimals to tell it from 1, since a column's unit may be tiny."""
    if term["column"] is None or abs(term["value"]) > 700:  # beyond that it overflows
        return "-"
    factor = math.exp(term["value"])
    return format_number(factor, like=min(factor, 100 * abs(factor - 1)))
