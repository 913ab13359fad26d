"""What people are shown for a stored error. Lower is better in every stored error, but not in every figure shown."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from runner.report.wording import format_number, format_share, format_tick
from runner.results.record import Record

# From here on, a hundredth of a percentage point is at least one row.
ROWS_FOR_SECOND_DECIMAL = 10_000


def _as_stored(error: float) -> float:
    return error


def _score(error: float) -> float:
    return 1 - error


def _root(error: float) -> float:
    return math.sqrt(max(error, 0))


def _relative_miss(error: float) -> float:
    return math.expm1(min(_root(error), 700))  # beyond that it overflows


@dataclass(frozen=True)
class ErrorScale:
    """Every method takes stored errors, except `format` and `tick`, which take what `value` gives."""

    name: str  # as it stands inside a sentence
    meaning: str  # completes "The <name> is ..."
    style: Literal["share", "score", "number"] = "number"
    convert: Callable[[float], float] = _as_stored
    stored: str = ""  # what the files hold, where that is not what is shown
    like: float | None = None  # numbers get as many decimals as this one, so that a column lines up
    share_decimals: int = 1

    @classmethod
    def for_loss(cls, loss: str) -> "ErrorScale":
        return SCALES.get(loss) or cls(f"{loss} loss", "the mean of that loss over the rows")

    @classmethod
    def of(cls, record: Record) -> "ErrorScale":
        """With one precision for all of the run's errors."""
        scale = cls.for_loss(record["loss"])
        decimals = 2 if record["data"]["rows"] >= ROWS_FOR_SECOND_DECIMAL else 1
        return replace(scale, like=scale.value(record["chosen"]["estimated"]), share_decimals=decimals)

    @property
    def title(self) -> str:
        """The name at the start of a heading."""
        return self.name[0].upper() + self.name[1:]

    @property
    def higher_is_better(self) -> bool:
        return self.style == "score"

    @property
    def best(self) -> str:
        return "highest" if self.higher_is_better else "least"

    def value(self, error: float) -> float:
        return error if math.isnan(error) else self.convert(error)

    def ends(self, low: float, high: float) -> tuple[float, float]:
        """An interval as it is shown, the smaller figure first."""
        first, second = sorted((self.value(low), self.value(high)))
        return first, second

    def text(self, error: float | None) -> str:
        return "-" if error is None or math.isnan(error) else self.format(self.value(error))

    def interval(self, low: float, high: float) -> str:
        return " to ".join(map(self.format, self.ends(low, high)))

    def gap(self, error: float, other: float) -> str:
        """How far apart two errors are. Differences must be taken after converting, never before."""
        return self.format(abs(self.value(error) - self.value(other)))

    def spread(self, error: float | None, se: float | None) -> str:
        """A standard error in the units shown: half the width of one on each side."""
        if error is None or se is None or math.isnan(error + se):
            return "-"
        low, high = self.ends(error - se, error + se)
        return self.format((high - low) / 2)

    def format(self, value: float) -> str:
        if self.style == "share":
            return format_share(value, self.share_decimals)
        if self.style == "score":
            return f"{value:.{self.share_decimals + 2}f}"
        return format_number(value, self.like)

    def tick(self, value: float) -> str:
        """Short, for an axis."""
        return f"{100 * value:,.6g}%" if self.style == "share" else format_tick(value)


SCALES = {
    "zero_one": ErrorScale("error", "the share of rows that are given the wrong class", "share"),
    "balanced": ErrorScale(
        "balanced error", "the share of a class's rows that are given the wrong class, averaged over classes", "share"
    ),
    "costs": ErrorScale("mean cost", "what the mistakes cost for each row, at the prices that you gave"),
    "log": ErrorScale("log loss", "0 for sure, right answers, and grows fast when the true class was thought unlikely"),
    "brier": ErrorScale(
        "Brier score", "the mean squared gap between the probabilities and what happened; 0 is perfect"
    ),
    "auc": ErrorScale(
        "AUC",
        "how often a row of a class is ranked above a row outside it: 1 is always, 0.5 is chance",
        "score",
        _score,
        "1 less the AUC",
    ),
    "average_precision": ErrorScale(
        "average precision",
        "the share of true finds among the rows ranked highest, averaged down the ranking; 1 is perfect",
        "score",
        _score,
        "1 less the average precision",
    ),
    "f1": ErrorScale(
        "F1",
        "1 when nothing is missed and there is no false alarm, and falls with both",
        "score",
        _score,
        "1 less the F1",
    ),
    "squared": ErrorScale(
        "typical miss",
        "an average of the misses in which large ones count for more (RMSE)",
        convert=_root,
        stored="the mean squared error",
    ),
    "absolute": ErrorScale("average miss", "the mean distance from prediction to truth (MAE)"),
    "squared_log": ErrorScale(
        "typical relative miss",
        "how far the larger of prediction and truth lies above the smaller (from the RMSLE)",
        "share",
        _relative_miss,
        "the mean squared error of log(1 + amount)",
    ),
    "poisson": ErrorScale("Poisson deviance", "0 for exact counts; a miss counts for more where few were expected"),
    "quantile": ErrorScale(
        "quantile loss", "the average miss in the target's units, with misses above and below weighted by the level"
    ),
    "hamming": ErrorScale("label error", "the share of single labels that are wrong (Hamming loss)", "share"),
    "subset": ErrorScale("row error", "the share of rows with at least one label wrong (subset loss)", "share"),
}
