"""Short names that say what tells things apart, and nothing that they share."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from runner.common.text import shorten
from runner.compare.runs.competitor import Competitor, Settings, is_hidden

LONGEST_VALUE = 30


def method_names(methods: Sequence[Settings], lead: str = "learner") -> list[str]:
    """The option of the `lead` group, and whatever else differs.

    A key is weighed only among the methods to which it applies: a tree's `min_leaf` among the trees.
    """
    peers: dict[tuple[str, str], list[Settings]] = defaultdict(list)
    for method in methods:
        for group, option in method.items():
            if "." not in group:
                peers[group, option].append(method)
    differing = {owner: _differing(same_option) for owner, same_option in peers.items()}
    everywhere = _differing(methods)

    def is_telling(key: str, method: Settings) -> bool:
        group = "learner" if key in ("family", "version") else key.partition(".")[0]
        return key != lead and key in (everywhere if group == key else differing[group, method[group]])

    names = [
        " ".join([method[lead], *(_word(key, value) for key, value in method.items() if is_telling(key, method))])
        for method in methods
    ]
    return numbered(_with_auto(names, methods))


def data_names(runs: Sequence[Competitor]) -> list[str]:
    """For one run of each problem: the data's name, and the settings that tell it from a namesake."""
    settings = [run.data_settings | run.loss | run.positive for run in runs]
    namesakes = defaultdict(list)
    for run, own in zip(runs, settings, strict=True):
        namesakes[_title(run)].append(own)
    differing = {title: _differing(peers) for title, peers in namesakes.items()}
    names = []
    for run, own in zip(runs, settings, strict=True):
        words = [_word(key, value) for key, value in own.items() if key in differing[_title(run)]]
        if not words and len(namesakes[_title(run)]) > 1:
            words = [f"(content {run.table_digest[:8]})"]
        names.append(" ".join([run.record["data"]["name"], *words]))
    return names


def folder_name(run: Competitor) -> str | None:
    """So that the project can be moved: the name of a folder in outputs/, or else its path from here."""
    if run.place is None:
        return None
    project, outputs = _project_and_outputs(Path.cwd())
    if run.place.parent == outputs:
        return run.place.name
    return (run.place.relative_to(project) if run.place.is_relative_to(project) else run.place).as_posix()


def numbered(names: Sequence[str]) -> list[str]:
    counts, seen = Counter(names), Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if counts[name] > 1 else name)
    return distinct


@lru_cache(maxsize=1)
def _project_and_outputs(working_folder: Path) -> tuple[Path, Path]:
    return working_folder.resolve(), (working_folder / "outputs").resolve()


def _title(run: Competitor) -> tuple[str, int, str, str]:
    data = run.record["data"]
    return data["name"], data["rows"], data["target"], run.record["loss"]


def _differing(peers: Sequence[Settings]) -> set[str]:
    keys = {key for peer in peers for key in peer if not is_hidden(key)}
    return {key for key in keys if len({peer.get(key, "null") for peer in peers}) > 1}


def _with_auto(names: Sequence[str], methods: Sequence[Settings]) -> list[str]:
    """`estimator=auto` goes by what it came to, unless that was also asked for by name."""
    named = [(name, method.get("estimator._option_") == "auto") for name, method in zip(names, methods, strict=True)]
    asked_for = {name for name, is_auto in named if not is_auto}
    return [f"{name} (auto)" if is_auto and name in asked_for else name for name, is_auto in named]


def _word(key: str, value: str) -> str:
    if key in ("family", "estimator", "selection"):
        return value
    return f"{key.split('.', 1)[-1]}={shorten(value, LONGEST_VALUE)}"
