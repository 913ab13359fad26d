"""What `learner=auto` tried, what it kept, and what that gained."""

from runner.report.error_scale import ErrorScale
from runner.report.wording import count_of, describe_k, format_share, join_words
from runner.results.record import Record, members_tried
from runner.study.fields import SearchEntry

READABLE = ("tree", "c45", "id3")


def describe_ensemble(record: Record) -> list[str]:
    if not (members := members_tried(record)):
        return []
    kept = sorted((each for each in members if each.get("share")), key=lambda each: -each.get("share", 0))
    parts = [f"{member_name(each, members)} ({format_share(each.get('share'), 0)})" for each in kept]
    n_tried = sum(each["estimated"] is not None for each in members)
    first = _as_tree(kept[0]) if kept[0]["learner"] in READABLE else member_name(kept[0], members)
    made_of = f"is {first} alone" if len(kept) == 1 else f"averages {join_words(parts)}"
    sentence = f"Of {count_of(n_tried, 'learner')} tried, the model {made_of}."
    return [" ".join([sentence, *_gains(record, members, alone=kept[0] if len(kept) == 1 else None)])]


def mention_auto(record: Record) -> list[str]:
    return ["For the most accurate model, though harder to read, use learner=auto."] * (len(record["search"]) == 1)


def member_name(member: SearchEntry, members: list[SearchEntry]) -> str:
    """Numbered where a learner is listed more than once."""
    namesakes = [each for each in members if each["learner"] == member["learner"]]
    place = next(place for place, each in enumerate(namesakes, 1) if each is member)
    return f"{member['learner']} {place}" if len(namesakes) > 1 else member["learner"]


def _as_tree(tree: SearchEntry) -> str:
    return f"a single tree of {describe_k(tree['k'] or 1, tree['measure'])}"


def _gains(record: Record, members: list[SearchEntry], alone: SearchEntry | None) -> list[str]:
    """A model that is one learner `alone` is not set against itself."""
    scale, own = ErrorScale.of(record), record["chosen"]["estimated"]
    finished = sorted(
        (
            (each["estimated"], each)
            for each in members
            if each["status"] == "finished" and each["estimated"] is not None
        ),
        key=lambda pair: pair[0],
    )

    def against(error: float) -> str:
        gap = f"{scale.gap(error, own)} {'worse' if error > own else 'better'}"
        return f"{scale.text(error)} ({'the same' if scale.text(error) == scale.text(own) else gap})"

    least, best = finished[0]
    parts = [f"the best single learner, {member_name(best, members)}, has {against(least)}"] * (best is not alone)
    for error, tree in [pair for pair in finished if pair[1]["learner"] in READABLE][:1]:
        if tree is not alone:
            parts.append(f"{_as_tree(tree)} has {against(error)}")
    return [f"Against its estimated {scale.name} of {scale.text(own)}, {join_words(parts)}."] if parts else []
