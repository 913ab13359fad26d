"""How the chosen k does out of sample, and what a known population's own rules decide."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats
from runner.report.wording import error_format, error_name, format_number, format_share, rule_name
from runner.results.record import Record

MISTAKES_LISTED = 12


@dataclass(frozen=True, eq=False)
class Confusion:
    """True class by predicted class."""

    labels: list[str]
    counts: Floats
    precision: list[str]
    recall: list[str]

    @classmethod
    def of(cls, record: Record) -> "Confusion | None":
        scores = record["diagnostics"]
        if not (scores and scores["labels"] and scores["confusion"] and scores["per_class"]):
            return None
        by_class = [scores["per_class"][label] for label in scores["labels"]]
        return cls(
            scores["labels"],
            np.array(scores["confusion"], np.float64),
            [format_share(each["precision"]) for each in by_class],
            [format_share(each["recall"]) for each in by_class],
        )

    @property
    def shares(self) -> Floats:
        """Each count as a share of its true class."""
        shares: Floats = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        return shares

    def commonest_mistakes(self) -> list[tuple[str, str, float]]:
        wrong = self.counts * ~np.eye(len(self.labels), dtype=bool)
        cells = (divmod(int(cell), len(self.labels)) for cell in np.argsort(-wrong, axis=None)[:MISTAKES_LISTED])
        return [(self.labels[true], self.labels[said], wrong[true, said]) for true, said in cells if wrong[true, said]]


def summary_scores(record: Record) -> dict[str, str]:
    """AUC for classes; RMSE, MAE and R2 for values."""
    scores = record["diagnostics"]
    if scores is None:
        return {}
    named = {"AUC": scores["auc"], "RMSE": scores["rmse"], "MAE": scores["mae"], "R2": scores["r2"]}
    return {
        name: f"{value:.3f}" if name in ("AUC", "R2") else format_number(value)
        for name, value in named.items()
        if value is not None
    }


def decisions_table(record: Record) -> list[list[str]]:
    """A header, a row for each description, and the rules' errors. Empty unless the descriptions are few."""
    population, show = record["population"], error_format(record)
    if not (population and population["decisions"] and population["rules"]):
        return []
    decisions, errors = population["decisions"], population["rules"]
    descriptions = next(iter(decisions.values()))
    return [
        ["", *map(rule_name, decisions)],
        *([description, *(decided[description] for decided in decisions.values())] for description in descriptions),
        [error_name(record["loss"]), *(show(errors[rule]) for rule in decisions)],
    ]
