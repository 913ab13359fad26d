"""How often, or how far, a model will be wrong on new rows, and whether that is any good."""

from runner.report.error_scale import ErrorScale
from runner.report.scores import Confusion
from runner.report.wording import baseline_name, describe_frequency, quoted, setting
from runner.results.record import Record

# For the losses that are a share of mistakes: what is counted, and what befalls it.
COUNTED = {
    "zero_one": ("rows", "will get the wrong class"),
    "balanced": ("rows of a class", "will get the wrong one, on average"),
    "hamming": ("labels", "will be wrong"),
    "subset": ("rows", "will have a wrong label"),
}


def headline(record: Record) -> str:
    """The answer in a few words."""
    real, scale = record["real_error"], ErrorScale.of(record)
    if real is None:
        return "Not assessed"
    if record["loss"] in COUNTED:
        words = f"{describe_frequency(real['estimate'])} {COUNTED[record['loss']][0]}"
    else:
        words = f"{scale.name} {scale.text(real['estimate'])}"
    return words[0].upper() + words[1:] + (", for known subjects" if record["unseen_subjects"] else "")


def what_to_expect(record: Record) -> list[str]:
    parts = (_real_error, _unseen_subjects, _wrong_answers, _wrong_labels, _baseline)
    return [sentence for part in parts if (sentence := part(record))]


def _real_error(record: Record) -> str:
    real, scale = record["real_error"], ErrorScale.of(record)
    if real is None:
        return (
            f"The real error was not assessed (assessment=none). The estimated {scale.name}, "
            f"{scale.text(record['chosen']['estimated'])}, flatters the k that it picked."
        )
    figure = f"{scale.name} of {scale.text(real['estimate'])}"
    if record["data"]["task"] == "regression":
        figure = f"{figure} in {quoted(record['data']['target'])}"
        figure = f"an {figure}" if figure[0] in "aeiou" else f"a {figure}"
    else:
        figure = f"a real {figure}"
    expect = f"Expect {figure} on new rows (95% interval {scale.interval(real['low'], real['high'])})"
    if record["loss"] not in COUNTED:
        return f"{expect}. The {scale.name} is {scale.meaning}."
    counted, fate = COUNTED[record["loss"]]
    by_weight = ", by weight" if record["data"]["weight"] else ""
    return f"{expect}: {describe_frequency(real['estimate'])} {counted} {fate}{by_weight}."


def _unseen_subjects(record: Record) -> str | None:
    if not (unseen := record["unseen_subjects"]):
        return None
    real, scale = unseen["real_error"], ErrorScale.of(record)
    return (
        f"That holds only for more rows of the same subjects: {quoted(unseen['column'])} looks like a subject with "
        f"many rows ({unseen['subjects']:,} of them). On unseen subjects, expect {scale.text(real['estimate'])} "
        f"(95% interval {scale.interval(real['low'], real['high'])}). If the model is for those, run again with "
        f"{setting('data.group', unseen['column'])}."
    )


def _wrong_answers(record: Record) -> str | None:
    """A score does not say how often the answer is wrong."""
    if record["loss"] == "zero_one" or (confusion := Confusion.of(record)) is None:
        return None
    frequency = describe_frequency(confusion.wrong.sum() / confusion.counts.sum())
    return f"It gave the wrong class to {frequency} rows that were held out."


def _wrong_labels(record: Record) -> str | None:
    per_label = record["diagnostics"] and record["diagnostics"]["per_label"]
    if record["loss"] == "hamming" or not per_label:
        return None
    frequency = describe_frequency(sum(scores["error"] for scores in per_label.values()) / len(per_label))
    return f"It got {frequency} labels wrong on rows that were held out."


def _baseline(record: Record) -> str:
    scale = ErrorScale.of(record)
    baseline = f"{baseline_name(record)} (baseline {scale.name} {scale.text(record['baseline'])})"
    if record["beats_baseline"]:
        return f"It beats {baseline}."
    if record["signal"] == "ranking":
        return f"It cannot be told from {baseline}."
    if record["signal"] == "unclear":
        return f"There are too few rows to tell whether it beats {baseline}."
    real = record["real_error"]
    relation = "is no better than" if real and real["low"] > record["baseline"] else "cannot be told from"
    return f"It {relation} {baseline}: under this loss, it has found no signal."
