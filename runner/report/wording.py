"""How numbers and names read, alike in the terminal, the plot and the page."""

import json
import math
import shlex
from collections.abc import Sequence

from runner.common.text import shorten
from runner.results.record import Record, rivals
from runner.study.fields import SearchEntry

# Measures that count things, with their singular. Any other reads as a setting: "depth = 3".
COUNTED_MEASURES = {
    "leaves": "leaf",
    "rows per leaf": "row per leaf",
    "neighbours": "neighbour",
    "columns": "column",
    "hidden units": "hidden unit",
    "members": "member",
    "rounds": "round",
    "rules": "rule",
    "tables": "table",
}
POPULATION_RULES = {"maximum_likelihood": "maximum-likelihood", "bayes": "Bayes"}
NAME_WIDTH = 32


def format_number(value: float, like: float | None = None) -> str:
    """Four significant digits; or as many decimals as `like` would get, so that a column lines up."""
    size = abs(like or value) or 1
    if not 1e-6 <= size < 1e15 or not abs(value) < 1e5 * max(size, 1e4):
        return f"{value:.4g}"
    return f"{value:,.{max(0, 3 - math.floor(math.log10(size)))}f}"


def format_share(share: float | None, decimals: int = 1) -> str:
    """A percentage that is 0 or 100 only when it is exactly that."""
    if share is None:
        return "-"
    step = 10.0 ** -(decimals + 2)
    if 1e-12 < share < step / 2:
        return f"<{step:.{decimals}%}"
    if 1e-12 < 1 - share < step / 2:
        return f">{1 - step:.{decimals}%}"
    return f"{share:.{decimals}%}"


def describe_frequency(share: float) -> str:
    """Such as "about 6 in 100", which more people read rightly than a percentage."""
    if share < 1e-6:
        return "almost no"
    if share > 0.995:
        return "nearly all"
    out_of = 10 ** max(2, -math.floor(math.log10(share)))
    return f"about {round(share * out_of)} in {out_of:,}"


def format_tick(value: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if size <= abs(value) < 1000 * size:
            return f"{value / size:.4g}{suffix}"
    return f"{value:,.6g}"


def format_k(k: float) -> str:
    return f"{k:,.0f}" if float(k).is_integer() and abs(k) < 1e9 else f"{k:.4g}"


def describe_k(k: float, measure: str) -> str:
    if measure in COUNTED_MEASURES:
        return f"{format_k(k)} {COUNTED_MEASURES[measure] if k == 1 else measure}"
    return f"{measure} = {format_k(k)}"


def describe_range(first: float, last: float, measure: str) -> str:
    if first == last:
        return describe_k(first, measure)
    span = f"{format_k(min(first, last))} to {format_k(max(first, last))}"
    return f"{span} {measure}" if measure in COUNTED_MEASURES else f"{measure} = {span}"


def describe_candidate(entry: SearchEntry) -> str:
    """Such as "forest (min_leaf=5)"."""
    settings = ", ".join(
        f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in entry["settings"].items()
    )
    return f"{entry['learner']} ({settings})" if settings else entry["learner"]


def setting(key: str, text: str) -> str:
    """As it is typed in a shell."""
    return shlex.quote(f"{key}={text}")


def count_of(count: float, noun: str, plural: str | None = None) -> str:
    return f"{count:,.0f} {noun if round(count) == 1 else plural or noun + 's'}"


def list_some(names: Sequence[str], width: int, name_width: int = NAME_WIDTH) -> str:
    """As many names as fit in about `width` characters, and a count of the rest."""
    shown: list[str] = []
    for name in names:
        shown.append(shorten(name, name_width))
        if len(shown) > 1 and len(", ".join(shown)) > width:
            return f"{', '.join(shown[:-1])} and {len(names) - len(shown) + 1:,} more"
    return ", ".join(shown)


def quoted(name: str) -> str:
    """With room for names that are whole questions, which may differ in one word."""
    return f"'{shorten(name, 2 * NAME_WIDTH)}'"


def join_words(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def run_title(record: Record) -> str:
    picked, winner = record["run"]["options"].get("learner", "model"), record["chosen"]["learner"]
    learner = f"{winner} (by {picked})" if len(rivals(record)) > 1 else picked
    return f"{learner} on {shorten(record['data']['name'], 48)}"


def describe_resampling(record: Record) -> str:
    """The estimator in words. An optimistic one is never named without saying so."""
    resampling = record["resampling"]
    needs_label = resampling["optimistic"] and "optimistic" not in resampling["description"]
    return resampling["description"] + (" (optimistic)" if needs_label else "")


def baseline_name(record: Record) -> str:
    """The best prediction that ignores every column, under the run's loss."""
    names = {
        "squared": "predicting the mean",
        "absolute": "predicting the median",
        "poisson": "predicting the mean",
        "squared_log": "predicting the geometric mean",
        "quantile": "predicting the overall quantile",
        "auc": "guessing",
        "average_precision": "guessing",
        "f1": "the best fixed answer",
        "brier": "the majority rule's class shares",
        "costs": "the cost-weighted majority rule",
        "log": "the majority rule's class shares",
    }
    name = names.get(record["loss"], "the majority rule")
    is_learnt_from_past = record["data"]["time"] and record["format"] > 1 and name != "guessing"
    return f"{name} of earlier rows" if is_learnt_from_past else name


def rule_name(rule: str) -> str:
    return f"{POPULATION_RULES.get(rule, rule)} rule"
