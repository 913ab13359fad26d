"""What a model misses, in plain sentences. All of it was seen on rows that the model had not learnt from."""

from typing import NamedTuple

import numpy as np

from runner.report.columns import is_constant
from runner.report.goal import sought_class
from runner.report.scores import Confusion
from runner.report.wording import format_number, format_share, join_words, list_some, quoted
from runner.results.record import Record
from runner.study.fields import Diagnostics, LabelScores

LABELS_NAMED = 3


class Missed(NamedTuple):
    headline: str
    sentences: list[str]


def what_it_misses(record: Record) -> Missed | None:
    if (scores := record["diagnostics"]) is None:
        return None
    if scores["per_label"]:
        return _of_labels(scores["per_label"])
    if (confusion := Confusion.of(record)) is None:
        return _of_amounts(scores, is_constant(record))
    if not confusion.commonest_mistakes():
        return Missed("Nothing so far", ["It made no mistake on the rows that were held out."])
    if len(confusion.labels) == 2:
        return _of_two_classes(confusion, sought_class(record))
    return _of_many_classes(confusion)


def advice_on_rare_classes(record: Record) -> list[str]:
    """A sentence, where another loss would find a class that this one lets the model pass over."""
    if (confusion := Confusion.of(record)) is None:
        return []
    missed = dict(zip(confusion.labels, confusion.missed, strict=True))
    if (rare := record["rare_class"]) and missed[rare["label"]] > 0.5:
        return [
            f"The columns do rank the rare class, {quoted(rare['label'])}: it is only too rare to "
            f"be the likeliest answer. Run again with loss=balanced, under which this learner errs "
            f"{format_share(rare['balanced_error'])} against {format_share(rare['chance'])} by chance, "
            "or give the price of a miss with loss=costs."
        ]
    never_found = list_some([label for label, share in missed.items() if share == 1], 60)
    is_uneven = len(set((record["data"]["classes"] or {}).values())) > 1
    if never_found and is_uneven and record["signal"] != "none" and record["loss"] == "zero_one":
        return [f"It finds no row of class {never_found}. If each class matters alike, use loss=balanced."]
    return []


def _of_two_classes(confusion: Confusion, positive: str | None) -> Missed:
    missed = confusion.missed
    sought = confusion.labels.index(positive) if positive in confusion.labels else int(missed.argmax())
    name, other = quoted(confusion.labels[sought]), quoted(confusion.labels[1 - sought])
    share, other_share = (format_share(missed[at], 0) for at in (sought, 1 - sought))
    if answered := confusion.counts[:, sought].sum():
        right = format_share(confusion.counts[sought, sought] / answered, 0)
        trust = f"When it answers {name}, it is right {right} of the time."
    else:
        trust = f"It never answers {name}."
    misses = f"It misses {share} of the rows that are {name}, and {other_share} of those that are {other}."
    return Missed(f"{share} of {name}", [misses, trust])


def _of_many_classes(confusion: Confusion) -> Missed:
    wrong, missed = confusion.wrong, confusion.missed
    worst = int(np.lexsort((wrong.sum(axis=1), missed))[-1])
    name, share = quoted(confusion.labels[worst]), format_share(missed[worst], 0)
    instead = quoted(confusion.labels[wrong[worst].argmax()])
    sentences = [f"It does worst on {name}: it misses {share} of those rows, most often taking them for {instead}."]
    true, said, count = confusion.commonest_mistakes()[0]
    if count > wrong[worst].max():
        part = format_share(count / wrong.sum(), 0)
        sentences.append(f"Its commonest mistake, {part} of them all, is to take {quoted(true)} for {quoted(said)}.")
    return Missed(f"{share} of {name}", sentences)


def _of_labels(per_label: dict[str, LabelScores]) -> Missed:
    missed = {label: 1 - scores["recall"] for label, scores in per_label.items() if scores["recall"] is not None}
    worst = sorted((label for label in missed if missed[label]), key=lambda label: -missed[label])[:LABELS_NAMED]
    if not worst:
        return Missed("No label so far", ["It missed no label on the rows that were held out."])
    shares = [f"{quoted(label)} in {format_share(missed[label], 0)}" for label in worst]
    sentence = f"Of the rows that have each label, it misses {join_words(shares)}."
    return Missed(f"{format_share(missed[worst[0]], 0)} of {quoted(worst[0])}", [sentence])


def _of_amounts(scores: Diagnostics, has_one_answer: bool) -> Missed | None:
    if scores["mae"] is None:
        return None
    mean_miss = scores["mae"]

    def show(amount: float) -> str:
        return format_number(amount, like=mean_miss)

    if (misses := scores["misses"]) is None:
        return Missed(f"{show(mean_miss)} on average", [f"It misses by {show(mean_miss)} on average."])
    half, most = show(misses["half"]), show(misses["nine_in_ten"])
    sentences = [f"Half of its predictions miss by {half} or less, and 1 in 10 by more than {most}."]
    if len(misses["bands"]) > 1 and not has_one_answer:  # the folds' models may have had more
        low, high = misses["bands"][0], misses["bands"][-1]
        sentences.append(
            f"Its lowest predictions (about {show(low['predicted'])}) miss by {show(low['miss'])} on average, "
            f"and its highest (about {show(high['predicted'])}) by {show(high['miss'])}."
        )
    return Missed(f"1 in 10 by over {most}", sentences)
