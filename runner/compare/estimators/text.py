"""A study of estimators in words."""

from collections.abc import Sequence

from runner.compare.estimators.study import Estimator, EstimatorStudy
from runner.compare.ranking.group import chosen_alike
from runner.compare.ranking.text import NAMES_WIDTH, bounds, describe_model, error_columns, estimated, problem_title
from runner.compare.section import Cell, Column, Section, format_p
from runner.compare.statistics import LEVEL
from runner.report.colours import distinct_colours
from runner.report.error_scale import ErrorScale
from runner.report.wording import count_of, describe_range, format_k, list_some


def estimators_section(study: EstimatorStudy) -> Section:
    estimators, scale, colours = study.estimators, study.group.scale, estimator_colours(study)
    entries = [estimator.entry for estimator in estimators]
    winner = study.recommended if study.is_ranked else None
    names = [Cell(each.name, each is winner, colours[each.name], each.entry.runs[0]) for each in estimators]
    real, _, true = error_columns(entries, scale)
    columns = [
        Column("estimator", names),
        Column.of("chosen k", [describe_model(entry) for entry in entries], is_number=False),
        Column.of("over seeds", list(map(_range_of_k, estimators)), is_number=False, is_spare=True),
        Column.of("estimated", [estimated(entry, scale) for entry in entries], is_spare=study.is_ranked),
        *([true, *_accuracy_columns(study)] if estimators[0].least_true else [real]),
    ]
    explanation = (
        f"An estimator tells the {scale.name} of each k from the rows at hand, and k is chosen by what it tells. "
        "These runs fit the same models and differ only in that, so a better figure does not mean a better model."
    )
    sentences = [_about_choices(study), *_about_accuracy(study), bounds(study.group)]
    return Section(f"Estimators for {study.method} on {problem_title(study.group)}", columns, sentences, explanation)


def estimator_colours(study: EstimatorStudy) -> dict[str, str]:
    names = sorted(estimator.name for estimator in study.estimators)
    return dict(zip(names, distinct_colours(len(names)), strict=True))


def _accuracy_columns(study: EstimatorStudy) -> list[Column]:
    scale = study.group.scale
    found = [accuracy for estimator in study.estimators if (accuracy := estimator.accuracy(scale.value))]
    return [
        Column.of("bias", [_signed(each.bias, scale) for each in found]),
        Column.of("scatter", ["-" if each.scatter is None else scale.format(each.scatter) for each in found]),
        Column.of("regret", [scale.format(each.regret) for each in found]),
        Column.of("Holm p", [format_p(study.p_values.get(each.name)) for each in study.estimators], is_spare=True),
    ]


def _signed(difference: float, scale: ErrorScale) -> str:
    return f"{'-' if difference < 0 else '+'}{scale.format(abs(difference))}"


def _range_of_k(estimator: Estimator) -> str:
    if len(estimator.entry.runs) == 1:
        return ""
    k = [record["chosen"]["k"] for record in chosen_alike(estimator.entry.records)]
    return format_k(k[0]) if min(k) == max(k) else f"{format_k(min(k))} to {format_k(max(k))}"


def _about_choices(study: EstimatorStudy) -> str:
    first, *others = study.estimators
    entries, scale = [estimator.entry for estimator in study.estimators], study.group.scale
    errors = [entry.estimated for entry in entries]
    span = f"They put the {scale.name} at {scale.interval(min(errors), max(errors))}."
    if len({(entry.learner, entry.measure) for entry in entries}) > 1:
        return f"The estimators lead to different learners. {span}"
    k = [entry.k for entry in entries]
    chosen = describe_range(min(k), max(k), first.entry.measure)
    if len(first.entry.runs) > 1:
        return f"In the median over seeds, the estimators choose {chosen}. {span}"
    if min(k) == max(k):
        return f"The estimators agree on {chosen}. {span}"
    flat = first.entry.record["flat_region"]
    low, high = sorted((flat["simplest"], flat["most_complex"]))
    outside = [estimator for estimator in others if not low <= estimator.entry.k <= high]
    but = f", but for that of {_names(outside)}" if outside else ""
    return f"The estimators choose {chosen}. {span} Each choice lies where the curve of {first.name} is flat{but}."


def _about_accuracy(study: EstimatorStudy) -> list[str]:
    first = study.estimators[0]
    if not first.least_true:
        return [
            "One table cannot show which estimator is right, and the one with the best figure may only be the most "
            "hopeful. A known population can: bestk experiment=estimators 'seed=range(20)'"
        ]
    flattering = "above" if study.group.scale.higher_is_better else "below"
    meanings = (
        f"Bias is the estimate less the truth at the chosen k, so {flattering} 0 it flatters. Scatter is how much that "
        "varies between samples (a standard deviation). Regret is what the chosen k truly loses to the best k."
    )
    if not study.is_ranked:
        return [meanings, "One sample shows no scatter, and cannot rank estimators. Add 'seed=range(20)'."]
    samples = count_of(len(first.entry.runs), "sample")
    rivals = f"cannot tell it from {_names(study.tied)}" if study.tied else "find that every other has more"
    return [meanings, f"Over {samples}, {first.name} has the least regret. Paired tests at {LEVEL:.0%} {rivals}."]


def _names(estimators: Sequence[Estimator]) -> str:
    return list_some([estimator.name for estimator in estimators], NAMES_WIDTH)
