"""The words of a command: `key=value` overrides and file names."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from hydra.core.override_parser.types import ChoiceSweep, Glob, IntervalSweep
from hydra.core.override_parser.types import Override as HydraOverride

from learners.core.errors import BestkError
from runner.common.secrets import redact, redact_settings, secrets_in
from runner.config import quoting
from runner.config.text_keys import NEVER_NULL_KEYS, TEXT_KEYS, TEXT_LIST_KEYS, holds_text

OVERRIDE = re.compile(r"(?P<prefix>\+{0,2}|~)(?P<key>[A-Za-z_][\w/@-]*(?:\.[^=]*)?)(?:=(?P<text>.*))?", re.DOTALL)
MOST_JOBS = 100_000


@dataclass(frozen=True)
class Override:
    key: str
    text: str | None  # as it was typed
    prefix: str = ""  # +, ++ or ~

    def __str__(self) -> str:
        return f"{self.prefix}{self.key}" + ("" if self.text is None else f"={self.text}")

    @classmethod
    def literal(cls, key: str, text: str) -> Self:
        """For one of TEXT_KEYS: exactly this text, whatever it looks like."""
        is_plain = not (
            quoting.QUOTED.fullmatch(text) or cls(key, text).is_sweep or isinstance(cls(key, text).value, list)
        )
        return cls(key, text if is_plain else quoting.quoted(text))

    @property
    def value(self) -> Any:
        """As it would stand in a YAML file."""
        key, text = self._text_key, self.text or ""
        if key == "uri" and "${oc.env:" in text:  # keeps a password out of the shell's history
            return quoting.unquoted(text)
        is_bracketed = text[:1] + text[-1:] == "[]"
        listed = [_name(name.strip()) for name in quoting.NAME.findall(text[1:-1]) if is_bracketed and name.strip()]
        if key == "target" and len(listed) > 1:
            return listed
        if key in TEXT_KEYS:
            return None if text == "null" and key not in NEVER_NULL_KEYS else _name(text)
        if key in TEXT_LIST_KEYS:
            return listed if is_bracketed or text in ("", "null") else [_name(text)]
        return text if self._parsed is None or self.is_sweep else quoting.decoded_value(self._parsed.value())

    @property
    def shown(self) -> str:
        """Without its secrets."""
        is_listed = self._parsed is not None and isinstance(self._parsed.value(), ChoiceSweep)
        name = self.key.rpartition(".")[2]
        arguments = [{name: each.value} for each in (self.choices() if is_listed else [self])]
        return redact(redact_settings(str(self)), secrets_in(arguments, are_arguments=True))

    @property
    def encoded(self) -> str:
        """The value, in Hydra's grammar."""
        return quoting.encoded(self.text or "", self._holds_names)

    @property
    def is_for_hydra(self) -> bool:
        return self.key.startswith(("hydra.", "hydra/"))

    @property
    def is_sweep(self) -> bool:
        is_a_file = self._text_key == "path" and os.path.isfile(self.text or "")  # noqa: PTH113 (Path raises on a long name)
        return self._parsed is not None and self._parsed.is_sweep_override() and not is_a_file

    @property
    def is_interval(self) -> bool:
        return self._parsed is not None and self._parsed.is_interval_sweep()

    def check_single(self) -> None:
        """Outside a sweep, a comma is a letter in a name and a mistake anywhere else."""
        if not self._holds_names and self.is_sweep:
            may_be_list = "." in self.key and "(" not in self.encoded
            as_list = f", or write a list as {self.shown.replace('=', '=[', 1)}]" if may_be_list else ""
            raise BestkError(f"{self.shown} asks for several runs. Add -m to sweep over them{as_list}.")

    def choices(self, options_of: Callable[[str], list[str]] = lambda group: []) -> list[Self]:
        """One override for each value of a sweep; for an interval, its start. `options_of` lists a group."""
        if self._parsed is None or not self.is_sweep:
            return [self]
        values: Iterable[str]
        match self._parsed.value():
            case IntervalSweep(start=start):
                values = [str(start)]
            case Glob() as glob:
                values = glob.filter(options_of(self.key))
            case _:
                values = itertools.islice(self._parsed.sweep_string_iterator(), MOST_JOBS + 1)
        choices = [replace(self, text=quoting.decoded(value)) for value in values]
        if not choices:
            raise BestkError(f"{self} has no values to sweep over.")
        return choices

    @property
    def _text_key(self) -> str:
        """The last part of the key, if that holds text."""
        *parents, last = self.key.split(".")
        return last if parents and holds_text(parents, last) else ""

    @property
    def _holds_names(self) -> bool:
        return bool(self._text_key)

    @property
    def _parsed(self) -> HydraOverride | None:
        return quoting.parsed(self.encoded)


def read_overrides(words: Sequence[str], multirun: bool = False) -> list[Override]:
    """A word that is no override, or that names a file, stands for `data.path`."""
    found = [_as_override(word) for word in words]
    files = [word for word, override in zip(words, found, strict=True) if override is None]
    if len(files) < 2:
        return [override or Override("data.path", files[0]) for override in found]
    if not multirun:
        raise BestkError(
            f"One run reads one file, but there is {files[0]!r} and {files[1]!r}. Write settings as key=value, "
            "put quotes around anything with a space in it, or add -m to sweep over several files."
        )
    return [Override("data.path", ",".join(map(quoting.quoted, files))), *filter(None, found)]


def _as_override(word: str) -> Override | None:
    parts = OVERRIDE.fullmatch(word)
    if parts is None or (parts["text"] is None and parts["prefix"] != "~") or os.path.isfile(word):  # noqa: PTH113
        return None
    return Override(**parts.groupdict())


def _name(text: str) -> str:
    return quoting.not_interpolated(quoting.unquoted(text))
