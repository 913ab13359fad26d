"""A run's name in the dashboard, which shows only its start. So what sets the run apart comes first."""

from collections import Counter
from collections.abc import Sequence

from runner.common.secrets import redact
from runner.common.text import shorten
from runner.results.record import Record

VISIBLE_LENGTH = 20
VALUE_LENGTH = 18
TABLE_KEYS = ("data", "data.path")
PROBLEM_KEYS = (*TABLE_KEYS, "data.target", "loss")
IDLE_GROUPS = ("tracking", "executor", "n_jobs", "hydra")  # they change no number


def run_name(record: Record, other_names: Sequence[str], with_problem: bool) -> str:
    """`other_names` are from the same experiment. One that is a problem's own has the problem in its name already."""
    words = _words(record, with_problem)
    if swept := [key for key in record["run"].get("swept", ()) if key in words]:
        first = _fitted([words.pop(key) for key in swept])
        return " ".join([*first, *words.values()])
    uses = Counter(word for name in other_names for word in set(name.split()))
    return " ".join(sorted(words.values(), key=lambda word: uses[word]))


def _words(record: Record, with_problem: bool) -> dict[str, str]:
    """By key: the learner, the settings that were typed, and the estimator."""
    options = record["run"]["options"]
    words = {"learner": options["learner"]}
    for override in map(redact, record["run"]["overrides"]):
        key, _, value = override.lstrip("+").partition("=")
        if value and not key.startswith(IDLE_GROUPS) and (with_problem or key not in PROBLEM_KEYS):
            value = shorten(record["data"]["name"] if key in TABLE_KEYS else value, VALUE_LENGTH)
            words[key] = value if key in (*options, *TABLE_KEYS) else f"{key.rpartition('.')[2]}={value}"
    words["estimator"] = options["estimator"]
    if with_problem and words.keys().isdisjoint(TABLE_KEYS):
        words["data"] = shorten(record["data"]["name"], VALUE_LENGTH)
    return words


def _fitted(words: list[str]) -> list[str]:
    """If they cannot all be seen, keys shrink to their initials, and the longest word is the one to be cut."""
    if len(" ".join(words)) <= VISIBLE_LENGTH:
        return words
    return sorted(map(_with_initials, words), key=len)


def _with_initials(word: str) -> str:
    key, equals, value = word.partition("=")
    return "".join(part[:1] for part in key.split("_")) + equals + value if equals else word
