"""The words of a command: `key=value` overrides and file names, and the jobs that a sweep makes of them."""

import itertools
import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from hydra.core.override_parser.types import Glob, IntervalSweep
from hydra.core.override_parser.types import Override as HydraOverride

from learners.core.errors import BestkError
from runner.config.values import QUOTED, TEXT_KEYS, TEXT_LIST_KEYS, parse, quoted, read_value, split
from runner.secrets import redact

ASSIGNMENT = re.compile(r"(\+{0,2}|~)([A-Za-z_][\w/@-]*(?:\.[^=]*)?)=(.*)", re.DOTALL)
DELETION = re.compile(r"~([A-Za-z_][\w/@.-]*)")
SWEEP_FUNCTION = re.compile(r"(choice|range|interval|glob|sort|shuffle|tag|int|float|str|bool)\(.*\)")
# Cut at any other comma, half of a password would no longer look like one.
NEXT_URI = re.compile(r",(?=['\"]?[\w+]+://|null\b)")
MOST_JOBS = 100_000


@dataclass(frozen=True)
class Override:
    key: str
    text: str | None
    prefix: str = ""  # +, ++ or ~

    def __str__(self) -> str:
        return f"{self.prefix}{self.key}" + ("" if self.text is None else f"={self.text}")

    @classmethod
    def literal(cls, key: str, text: str) -> "Override":
        """For one of TEXT_KEYS: exactly this text, whatever it looks like."""
        return cls(key, quoted(text) if QUOTED.fullmatch(text) else text)

    @property
    def value(self) -> Any:
        return read_value(self._last_key, self.text or "")

    @property
    def is_for_hydra(self) -> bool:
        return self.key.startswith(("hydra.", "hydra/"))

    @property
    def is_sweep(self) -> bool:
        return self._function is not None or len(self._alternatives) > 1

    def check_single(self) -> None:
        """Outside a sweep, a comma is a letter in a name and a mistake anywhere else."""
        if self._last_key not in TEXT_KEYS | TEXT_LIST_KEYS and self.is_sweep:
            may_be_list = "." in self.key and not self._function
            as_list = f", or write a list as {self.key}=[{self.text}]" if may_be_list else ""
            raise BestkError(f"{self} asks for several runs. Add -m to sweep over them{as_list}.")

    def choices(self, options_of: Callable[[str], list[str]]) -> list["Override"]:
        """One override for each value of a sweep. `options_of` lists a group, for glob()."""
        function = self._function
        texts: Iterable[str]
        if function is None:
            texts = self._alternatives
        elif function.is_interval_sweep():
            raise BestkError(f"{self} needs a sweeper that searches, such as hydra/sweeper=optuna. Or use range().")
        elif isinstance(glob := function.value(), Glob):
            texts = glob.filter(options_of(self.key))
        else:
            texts = itertools.islice(function.sweep_string_iterator(), MOST_JOBS + 1)
        choices = [replace(self, text=text) for text in texts]
        if not choices:
            raise BestkError(f"{self} has no values to sweep over.")
        return choices

    def first(self, options_of: Callable[[str], list[str]]) -> "Override":
        """One value that a sweep may take."""
        function = self._function
        if function is not None and isinstance(interval := function.value(), IntervalSweep):
            return replace(self, text=str(interval.start))
        return self.choices(options_of)[0]

    @property
    def _last_key(self) -> str:
        return self.key.rpartition(".")[2] if "." in self.key else ""

    @property
    def _function(self) -> HydraOverride | None:
        parsed = parse(f"key={self.text}") if SWEEP_FUNCTION.fullmatch(self.text or "") else None
        return parsed if parsed is not None and parsed.is_sweep_override() else None

    @property
    def _alternatives(self) -> list[str]:
        text = self.text or ""
        if self._last_key == "path" and os.path.isfile(text):  # noqa: PTH113 (Path raises on a long name)
            return [text]
        parts = NEXT_URI.split(text) if self._last_key == "uri" else split(text, ",")
        return parts if len(parts) == 1 else [part.strip() for part in parts]


def is_file_name(word: str) -> bool:
    return os.path.isfile(word) or not (ASSIGNMENT.fullmatch(word) or DELETION.fullmatch(word))  # noqa: PTH113


def read_override(word: str) -> Override:
    if is_file_name(word):
        return Override.literal("data.path", word)
    if assignment := ASSIGNMENT.fullmatch(word):
        prefix, key, text = assignment.groups()
        return Override(key, text, prefix)
    return Override(word[1:], None, "~")


def read_overrides(words: list[str], multirun: bool = False) -> list[Override]:
    files = [word for word in words if is_file_name(word)]
    if len(files) < 2:
        return [read_override(word) for word in words]
    if not multirun:
        raise BestkError(
            f"One run reads one file, but there is {files[0]!r} and {files[1]!r}. Write settings as key=value, "
            "put quotes around anything with a space in it, or add -m to sweep over several files."
        )
    paths = Override("data.path", ",".join(map(quoted, files)))
    return [paths, *(read_override(word) for word in words if word not in files)]


def expand(overrides: list[Override], options_of: Callable[[str], list[str]]) -> list[list[Override]]:
    """Every combination of the swept values. Of two overrides for one key, the later counts."""
    by_key = {override.key: override for override in overrides}
    axes = [each.choices(options_of) if each.is_sweep else [each] for each in by_key.values()]
    jobs = [list(job) for job in itertools.islice(itertools.product(*axes), MOST_JOBS + 1)]
    if len(jobs) > MOST_JOBS:
        raise BestkError(f"This sweep has more than {MOST_JOBS:,} jobs. Give it fewer values.")
    return jobs


def label_of(overrides: list[Override], swept: Collection[str]) -> str:
    """What tells this job from the others of its sweep."""
    return " ".join(redact(str(override)) for override in overrides if override.key in swept) or "The only job"
