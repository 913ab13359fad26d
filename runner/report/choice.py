"""How the learner and k were chosen, and how sure that choice is."""

from runner.report.error_scale import ErrorScale
from runner.report.wording import (
    count_of,
    describe_candidate,
    describe_k,
    describe_range,
    describe_resampling,
    format_share,
    rule_name,
)
from runner.results.record import Record, rivals

ASSESSMENTS = {
    "bbc": "bootstrap bias correction (choosing again on redrawn rows, and scoring on those left out)",
    "nested": "nested resampling (making the whole choice again without the rows that score it)",
    "final_set": "a final set of unseen rows",
}
SELECTIONS = {
    "one_se": "the simplest within one standard error of the best",
    "tolerance": "the simplest within the tolerance of the best",
    "srm": "by structural risk minimisation",
}
MEASURES = {
    "leaves": "the number of groups, or leaves, into which the tree sorts the rows",
    "depth": "the most tests that a row goes through",
    "rows per leaf": "the fewest rows that the tree may put in one group, or leaf",
    "confidence": "how readily the tree keeps a test instead of pruning it away",
    "neighbours": "the number of similar rows that are consulted for each answer",
    "bandwidth": "how far away a row may be and still sway the answer",
    "columns": "the number of columns used, the best first",
    "words": "the number of words used, the best first",
    "members": "the number of models whose answers are combined",
    "member depth": "the most tests in each of the trees whose answers are combined",
    "rounds": "the number of small trees, each of which corrects those before it",
    "degree": "the highest power to which a column is raised",
    "hidden units": "the size of the network's inner layer",
    "shrinkage": "how far the links between columns are played down",
    "penalty": "how hard the coefficients are pulled towards 0",
    "C": "how much a training row on the wrong side of the boundary costs",
}


def explain_k(measure: str) -> str:
    """Completes "Here k is ..."."""
    return MEASURES.get(measure, f"the setting '{measure}'")


def describe_choice(record: Record) -> str:
    """In a few lines. `explain_choice` has the whole."""
    if len(record["curve"]) == 1:
        return _chosen_k(record)
    flat = describe_range(record["flat_region"]["simplest"], record["flat_region"]["most_complex"], record["measure"])
    return f"{_chosen_k(record)} The flat region, about as good, is {flat}."


def explain_choice(record: Record) -> list[str]:
    return [sentence for part in (_chosen_k, _assessment, _flat_region, _stability) if (sentence := part(record))]


def describe_population(record: Record) -> list[str]:
    return [sentence for part in (_truth, _rules) if (sentence := part(record))]


def describe_learner(record: Record) -> list[str]:
    if len(rivals(record)) == 1:
        return []
    winner = next(entry for entry in record["search"] if entry["status"] == "chosen")
    n_tried = sum(entry["estimated"] is not None for entry in rivals(record))
    return [f"Chosen learner: {describe_candidate(winner)}, out of {count_of(n_tried, 'candidate')}."]


def _chosen_k(record: Record) -> str:
    chosen, scale = record["chosen"], ErrorScale.of(record)
    rule = SELECTIONS.get(record["run"]["options"].get("selection", "min"))
    return (
        f"Chosen k: {describe_k(chosen['k'], record['measure'])}{f', {rule}' if rule else ''}. "
        f"Its estimated {scale.name} is {scale.text(chosen['estimated'])} by {describe_resampling(record)} "
        f"(apparent {scale.text(chosen['apparent'])})."
    )


def _assessment(record: Record) -> str | None:
    if (real := record["real_error"]) is None:
        return None
    choice = "the learner and k" if len(record["search"]) > 1 else "k"
    method = ASSESSMENTS.get(real["method"], real["method"])
    return f"The figure for new rows allows for the luck in choosing {choice}, by {method}."


def _truth(record: Record) -> str | None:
    population, true, scale = record["population"], record["chosen"]["true"], ErrorScale.of(record)
    if population is None or true is None:
        return None
    how = "computed exactly" if population["exact"] else f"on {count_of(population['fresh_rows'] or 0, 'fresh row')}"
    bayes = population["bayes_error"]
    floor = "" if bayes is None else f"; no model can beat the Bayes {scale.name}, {scale.text(bayes)}"
    return f"The population is known: the true {scale.name} is {scale.text(true)} ({how}){floor}."


def _rules(record: Record) -> str | None:
    rules = record["population"] and record["population"]["rules"]
    if not rules:
        return None
    show = ErrorScale.of(record).text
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
        f"The flat region, within one standard error of the best, is {span}; "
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
