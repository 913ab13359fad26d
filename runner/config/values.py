"""The right-hand side of `key=value`. Hydra's grammar, except that users' own names need no quotes."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

# Keys that hold a file name, a column name or other free text, where 1.10 is not 1.1 and [a] is not a list.
TEXT_KEYS = frozenset(
    {"path", "target", "sheet", "separator", "encoding", "group", "time", "uri", "experiment", "address"}
)
TEXT_LIST_KEYS = frozenset({"ignore", "keep", "nominal", "numeric"})
# These cannot be unset, so here even `null` is a name.
NEVER_NULL_KEYS = frozenset({"path", "target"})

QUOTED = re.compile(r"""\s*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\s*""", re.DOTALL)
PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]*")


def read_value(key: str, text: str) -> Any:
    """The value as it would stand in a YAML file. `key` is the last part of the dotted key."""
    if key == "uri" and "${oc.env:" in text:  # keeps a password out of the shell's history
        return _unquoted(text)
    if key in TEXT_KEYS:
        return None if text == "null" and key not in NEVER_NULL_KEYS else _escaped(_unquoted(text))
    if key in TEXT_LIST_KEYS:
        names = _items(text, "[]")
        if names is None:
            return [] if text in ("", "null") else [_escaped(_unquoted(text))]
        return [_escaped(_unquoted(name)) for name in names]
    if (items := _items(text, "[]")) is not None:
        return [read_value("", item) for item in items]
    if (items := _items(text, "{}")) is not None:
        pairs = [split(item, ":") for item in items]
        if all(len(pair) > 1 for pair in pairs):
            return {read_key(name.strip()): read_value(name, ":".join(rest).strip()) for name, *rest in pairs}
    parsed = parse(f"key={text}")
    return text if parsed is None or parsed.is_sweep_override() else parsed.value()


def read_key(text: str) -> str | int:
    """A key inside a mapping is often a label, so it stays as it was typed."""
    return int(text) if PLAIN_INTEGER.fullmatch(text) else _unquoted(text)


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def split(text: str, separator: str) -> list[str]:
    """Cuts at each separator outside brackets and quotes. A quote inside a word, as in l'âge, is a letter."""
    parts, start, depth, position = [], 0, 0, 0
    while position < len(text):
        if (position == 0 or text[position - 1] in "[{(,:") and (quote := QUOTED.match(text, position)):
            position = quote.end()
            continue
        letter = text[position]
        depth = max(0, depth + (letter in "[{(") - (letter in "]})"))
        if letter == separator and depth == 0 and text[position - 1 : position] != "\\":
            parts.append(text[start:position])
            start = position + 1
        position += 1
    return [*parts, text[start:]]


@lru_cache(maxsize=1024)
def parse(override: str) -> Override | None:
    """None where Hydra's grammar has no reading."""
    with suppress(HydraException, ValueError):
        return _parser().parse_override(override)
    return None


@cache
def _parser() -> OverridesParser:
    return OverridesParser.create()


def _items(text: str, brackets: str) -> list[str] | None:
    if text[:1] + text[-1:] != brackets:
        return None
    return [item.strip() for item in split(text[1:-1], ",") if item.strip()]


def _unquoted(text: str) -> str:
    parsed = parse(f"key={text}") if QUOTED.fullmatch(text) else None
    return text if parsed is None else str(parsed.value())


def _escaped(text: str) -> str:
    """Keeps OmegaConf from reading ${...} as an interpolation."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)
