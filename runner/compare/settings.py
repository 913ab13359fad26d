"""Which runs may be compared, which differ by their seed alone, and what to call them."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from runner.common.text import shorten
from runner.report.wording import describe_candidate
from runner.results.record import Record
from runner.results.row_outputs import RowOutputs

Item = TypeVar("Item")
Settings = dict[str, str]

METHOD_GROUPS = ("learner", "family", "estimator", "selection", "assessment")
LONGEST_VALUE = 30


@dataclass(frozen=True, eq=False)
class Competitor:
    """A run in a comparison. One that was not recorded has no folder, and brings its rows' outputs with it."""

    folder: Path | None
    record: Record
    config: Mapping[str, Any]
    outputs_in_memory: RowOutputs | None = None

    @cached_property
    def row_outputs(self) -> RowOutputs | None:
        return self.outputs_in_memory or (RowOutputs.load(self.folder) if self.folder else None)

    @cached_property
    def problem(self) -> Settings:
        """What the errors are errors of. A population's rows change with the seed, so its settings stand for them."""
        loss = {key: value for key, value in _flat("loss", self.config.get("loss")).items() if not _names_class(key)}
        loss.pop("loss.name", None)  # `auto` is the same loss as the one that it stands for
        rows = self.data_settings if self.record["population"] else {"digest": self.record["data"]["digest"]}
        return rows | loss | {"loss": self.record["loss"]}

    @property
    def data_settings(self) -> Settings:
        return _flat("data", self.config.get("data"))

    @cached_property
    def method(self) -> Settings:
        """All else that decides the numbers, but for the seed."""
        run = self.record["run"]
        settings = {group: run["options"].get(group, "") for group in METHOD_GROUPS}
        for group in METHOD_GROUPS:
            settings |= _flat(group, self.config.get(group))
        settings.pop("family.name", None)  # `auto` is the same family as the one that it stands for
        if "learner.candidates" in settings:  # all of their settings tell searches apart, and their names name them
            settings["learner._option_"] = settings["learner.candidates"]
            settings["learner.candidates"] = ",".join(map(describe_candidate, self.record["search"]))
        return settings | {"version": run["versions"].get("bestk", "")}


def gather(items: Iterable[Item], key: Callable[[Item], Settings]) -> list[list[Item]]:
    gathered: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        gathered[frozenset(key(item).items())].append(item)
    return list(gathered.values())


def method_names(methods: Sequence[Settings]) -> list[str]:
    """The learner, and whatever else differs. A key is weighed only among the methods to which it applies."""
    names = []
    for method in methods:
        words = [method["learner"]]
        for key, value in method.items():
            group = "learner" if key == "family" else key.partition(".")[0]
            peers = methods if group == key else [peer for peer in methods if peer[group] == method[group]]
            if key != "learner" and _is_telling(key, value, peers):
                words.append(_word(key, value))
        names.append(" ".join(words))
    return _numbered(names)


def data_names(runs: Sequence[Competitor]) -> list[str]:
    """For one run of each group: the data's name, and the settings that tell it from a namesake."""
    titles = [(*itemgetter("name", "rows", "target")(run.record["data"]), run.record["loss"]) for run in runs]
    settings = [run.data_settings | run.problem for run in runs]
    names = []
    for run, title, own in zip(runs, titles, settings, strict=True):
        peers = [theirs for their_title, theirs in zip(titles, settings, strict=True) if their_title == title]
        words = [_word(key, value) for key, value in own.items() if "." in key and _is_telling(key, value, peers)]
        if not words and len(peers) > 1:
            words = [f"(content {run.record['data']['digest'][:8]})"]
        names.append(" ".join([title[0], *words]))
    return names


def _is_telling(key: str, value: str, peers: Sequence[Settings]) -> bool:
    return not _names_class(key) and any(peer.get(key, "null") != value for peer in peers)


def _names_class(key: str) -> bool:
    return key.partition(".")[2] in ("_target_", "_option_")


def _word(key: str, value: str) -> str:
    if key in ("family", "estimator", "selection"):
        return value
    return f"{key.split('.', 1)[-1]}={shorten(value, LONGEST_VALUE)}"


def _numbered(names: list[str]) -> list[str]:
    counts, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} ({seen[name]})" if counts[name] > 1 else name)
    return numbered


def _flat(key: str, value: Any) -> Settings:
    if isinstance(value, Mapping):
        return {path: text for name, item in value.items() for path, text in _flat(f"{key}.{name}", item).items()}
    if value is None and "." not in key:
        return {}
    return {key: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)}
