"""How the chosen k does out of sample, and what a known population's own rules decide."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats
from runner.report.error_scale import SCALES, ErrorScale
from runner.report.wording import format_number, format_share, rule_name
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
        shares: Floats = self.counts / self._class_sizes[:, None]
        return shares

    @property
    def wrong(self) -> Floats:
        wrong: Floats = self.counts * ~np.eye(len(self.labels), dtype=bool)
        return wrong

    @property
    def missed(self) -> Floats:
        """The share of each class that was given another."""
        missed: Floats = self.wrong.sum(axis=1) / self._class_sizes
        return missed

    @property
    def _class_sizes(self) -> Floats:
        sizes = self.counts.sum(axis=1)
        return np.where(sizes > 0, sizes, 1)

    def count_text(self, count: float) -> str:
        """Sums of weights need not be whole."""
        return f"{count:,.0f}" if float(count).is_integer() else format_number(count, like=self.counts.max())

    def commonest_mistakes(self) -> list[tuple[str, str, float]]:
        wrong = self.wrong
        cells = (divmod(int(cell), len(self.labels)) for cell in np.argsort(-wrong, axis=None)[:MISTAKES_LISTED])
        return [(self.labels[true], self.labels[said], wrong[true, said]) for true, said in cells if wrong[true, said]]


class Score(NamedTuple):
    name: str
    text: str
    meaning: str


def summary_scores(record: Record) -> list[Score]:
    """Those that fit the task."""
    if (scores := record["diagnostics"]) is None:
        return []
    ratio = "{:.3f}".format
    known = [
        ("AUC", scores["auc"], ratio, SCALES["auc"].meaning),
        ("average precision", scores["average_precision"], ratio, SCALES["average_precision"].meaning),
        ("F1", scores["f1"], ratio, SCALES["f1"].meaning),
        ("Brier score", scores["brier"], format_number, SCALES["brier"].meaning),
        ("RMSE", scores["rmse"], format_number, "the typical miss, in which large misses count for more"),
        ("MAE", scores["mae"], format_number, "the average miss"),
        ("R2", scores["r2"], ratio, "the share of the target's variation that it accounts for; 1 is all of it"),
    ]
    return [Score(name, show(value), meaning) for name, value, show, meaning in known if value is not None]


def labels_table(record: Record) -> list[list[str]]:
    """A header and a row for each of several labels. Empty for any other target."""
    per_label = record["diagnostics"] and record["diagnostics"]["per_label"]
    if not per_label:
        return []
    rows = [["label", "rows with it", "error", "precision", "recall", "F1", "AUC"]]
    for label, scores in per_label.items():
        shares = map(format_share, (scores["share"], scores["error"], scores["precision"], scores["recall"]))
        ratios = ("-" if ratio is None else f"{ratio:.3f}" for ratio in (scores["f1"], scores["auc"]))
        rows.append([label, *shares, *ratios])
    return rows


def decisions_table(record: Record) -> list[list[str]]:
    """A header, a row for each description, and the rules' errors. Empty unless the descriptions are few."""
    population, scale = record["population"], ErrorScale.of(record)
    if not (population and population["decisions"] and population["rules"]):
        return []
    decisions, errors = population["decisions"], population["rules"]
    descriptions = next(iter(decisions.values()))
    return [
        ["", *map(rule_name, decisions)],
        *([description, *(decided[description] for decided in decisions.values())] for description in descriptions),
        [scale.name, *(scale.text(errors[rule]) for rule in decisions)],
    ]
