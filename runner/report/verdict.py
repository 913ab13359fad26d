"""What a run found, in plain sentences."""

from runner.common.text import shorten
from runner.report.wording import (
    NAME_WIDTH,
    baseline_name,
    count_of,
    describe_candidate,
    describe_k,
    describe_range,
    describe_resampling,
    error_format,
    error_name,
    format_share,
    list_some,
    rule_name,
    setting,
)
from runner.results.record import Record

ASSESSMENTS = {
    "bbc": "bootstrap bias correction",
    "nested": "nested resampling",
    "final_set": "a final set of unseen rows",
}
SELECTIONS = {
    "one_se": "the simplest within one standard error of the least",
    "tolerance": "the simplest within the tolerance of the least",
    "srm": "by structural risk minimisation",
}


def verdict(record: Record) -> list[str]:
    """The most important first. The text is not escaped: whatever shows it does that."""
    parts = (
        _search,
        _choice,
        _real_error,
        _unseen_subjects,
        _baseline,
        _rare_class,
        _truth,
        _rules,
        _flat_region,
        _stability,
    )
    return [sentence for part in parts if (sentence := part(record))]


def _search(record: Record) -> str | None:
    if len(record["search"]) == 1:
        return None
    winner = next(entry for entry in record["search"] if entry["status"] == "chosen")
    n_tried = sum(entry["estimated"] is not None for entry in record["search"])
    return f"Chosen learner: {describe_candidate(winner)}, out of {count_of(n_tried, 'candidate')}."


def _choice(record: Record) -> str:
    chosen, show = record["chosen"], error_format(record)
    rule = SELECTIONS.get(record["run"]["options"].get("selection", "min"))
    return (
        f"Chosen k: {describe_k(chosen['k'], record['measure'])}{f', {rule}' if rule else ''}. "
        f"Its estimated {error_name(record['loss'])} is {show(chosen['estimated'])} by {describe_resampling(record)}, "
        f"against an apparent {show(chosen['apparent'])} on its own training rows."
    )


def _real_error(record: Record) -> str:
    real, show = record["real_error"], error_format(record)
    if real is None:
        return "The real error was not assessed (assessment=none), and an estimate flatters the k that it picks."
    covers = ", with the choice of learner allowed for" if len(record["search"]) > 1 else ""
    return (
        f"Expect a real {error_name(record['loss'])} of {show(real['estimate'])} on new rows "
        f"(95% interval {show(real['low'])} to {show(real['high'])}, "
        f"by {ASSESSMENTS.get(real['method'], real['method'])}){covers}."
    )


def _unseen_subjects(record: Record) -> str | None:
    if not (unseen := record["unseen_subjects"]):
        return None
    real, show, name = unseen["real_error"], error_format(record), shorten(unseen["column"], NAME_WIDTH)
    return (
        f"That holds only for more rows of the same subjects: '{name}' looks like a subject with many rows "
        f"({unseen['subjects']:,} of them). On unseen subjects, expect {show(real['estimate'])} "
        f"(95% interval {show(real['low'])} to {show(real['high'])}). If the model is for those, run again with "
        f"{setting('data.group', unseen['column'])}."
    )


def _baseline(record: Record) -> str:
    error = error_format(record)(record["baseline"])
    baseline = f"{baseline_name(record)} (baseline {error_name(record['loss'])} {error})"
    if record["beats_baseline"]:
        return f"It beats {baseline}."
    if record["signal"] == "ranking":
        return f"It cannot be told from {baseline}."
    if record["signal"] == "unclear":
        return f"There are too few rows to tell whether it beats {baseline}."
    real = record["real_error"]
    relation = "is no better than" if real and real["low"] > record["baseline"] else "cannot be told from"
    return f"It {relation} {baseline}: under this loss, it has found no signal."


def _rare_class(record: Record) -> str | None:
    per_class = (record["diagnostics"] and record["diagnostics"]["per_class"]) or {}
    if (rare := record["rare_class"]) and (per_class[rare["label"]]["recall"] or 0) < 0.5:
        return (
            f"Yet the columns do rank the rare class, '{shorten(rare['label'], NAME_WIDTH)}': it is only too rare to "
            f"be the likeliest answer. Run again with loss=balanced, under which this learner errs "
            f"{format_share(rare['balanced_error'])} against {format_share(rare['chance'])} by chance, "
            "or give the price of a miss with loss=costs."
        )
    missed = [label for label, scores in per_class.items() if scores["recall"] == 0]
    is_uneven = len(set((record["data"]["classes"] or {}).values())) > 1
    if missed and is_uneven and record["signal"] != "none" and record["loss"] == "zero_one":
        return f"It finds no row of class {list_some(missed, 60)}. If each class matters alike, use loss=balanced."
    return None


def _truth(record: Record) -> str | None:
    population, true, show = record["population"], record["chosen"]["true"], error_format(record)
    if population is None or true is None:
        return None
    how = "computed exactly" if population["exact"] else f"on {count_of(population['fresh_rows'] or 0, 'fresh row')}"
    bayes = population["bayes_error"]
    floor = "" if bayes is None else f"; the floor for any model is the Bayes error, {show(bayes)}"
    return f"The population is known: the true {error_name(record['loss'])} is {show(true)} ({how}){floor}."


def _rules(record: Record) -> str | None:
    rules = record["population"] and record["population"]["rules"]
    if not rules:
        return None
    show = error_format(record)
    listed = ", ".join(f"{rule_name(name)} {show(error)}" for name, error in rules.items())
    return f"On the population itself: {listed}."


def _flat_region(record: Record) -> str | None:
    if len(record["curve"]) == 1:
        return None
    simplest, most_complex = record["flat_region"]["simplest"], record["flat_region"]["most_complex"]
    span = describe_range(simplest, most_complex, record["measure"])
    if simplest == most_complex:
        return f"The flat region is {span} alone: no other k is within one standard error of it."
    return (
        f"The flat region, within one standard error of the least, is {span}; "
        f"its simplest member is {describe_k(simplest, record['measure'])}."
    )


def _stability(record: Record) -> str | None:
    stability = record["stability"]
    if stability is None or len(record["curve"]) == 1:
        return None
    parts = [f"{format_share(stability['same'], 0)} of redraws of the rows choose the same k"]
    if stability["same"] < 0.8 and stability["low"] != stability["high"]:
        parts.append(f"at least 80% choose {describe_range(stability['low'], stability['high'], record['measure'])}")
    if stability["in_flat_region"] != stability["same"]:
        parts.append(f"{format_share(stability['in_flat_region'], 0)} stay in the flat region")
    return f"Stability: {'; '.join(parts)}."
