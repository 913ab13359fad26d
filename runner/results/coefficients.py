"""A linear model's coefficients, as entries of the record."""

from learners.core.predictor import Predictor
from learners.core.schema import Schema
from runner.results.record import Term

MOST_TERMS = 300


def coefficients(predictor: Predictor, schema: Schema) -> list[Term] | None:
    if (terms := predictor.linear_terms(schema)) is None:
        return None
    return [
        Term(
            column=term.column,
            level=term.level,
            label=None if term.label is None else str(term.label),
            value=term.value,
        )
        for term in terms[:MOST_TERMS]
    ]
