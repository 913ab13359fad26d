"""Getting users' own names through Hydra's grammar, which takes no accent and reads 1.10 as 1.1.

Its quotes are not allowed on the key of a mapping, and OmegaConf looks inside them. So each name is percent-encoded
as it was typed, Hydra parses what is left, and the names are decoded afterwards.
"""

import re
import urllib.parse
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from runner.config.text_keys import as_key

# A quote counts only around a whole value. Inside a word, as in l'âge, it is a letter.
QUOTED = re.compile(r"""\s*+(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")\s*+(?=[]},:]|\Z)""", re.DOTALL)
ROUND, SQUARE, CURLY = r"\([^()]*\)", r"\[[^][]*\]", r"\{[^{}]*\}"
# What lies between the marks of lists and mappings.
WORD = re.compile(
    rf"""{QUOTED.pattern} | (?:
        \$\{{ (?:[^{{}}]|{CURLY})*+ \}}                  # an interpolation
        | {ROUND} | [^][{{}},:\s] \s* {SQUARE}           # brackets in a name: price [€] (net, 2020)
        | \\. | [^][{{}},:]
    )+""",
    re.DOTALL | re.VERBOSE,
)
# What lies between commas: a name, or a whole list of names.
NAME = re.compile(
    rf"""{QUOTED.pattern} | (?:
        \[ (?: (?<=[\[,]){QUOTED.pattern} | {SQUARE} | [^][] )*+ \]
        | {ROUND} | {CURLY} | \\, | [^,]
    )+""",
    re.DOTALL | re.VERBOSE,
)
ADDRESS = re.compile(r"""['"]?[\w+]+://""")
# Cut at any other comma, half of a password would no longer look like one.
NEXT_ADDRESS = re.compile(rf",(?={ADDRESS.pattern}|null\b)")
LOOKS_TYPED = re.compile(r"[-+.\d]|(?:true|false|null|inf|nan)$", re.IGNORECASE)


def encoded(text: str, holds_names: bool) -> str:
    """The right-hand side of an override, in Hydra's grammar."""
    as_call = text.replace("%", "%25")
    if re.fullmatch(r"\w+\(.*\)", text) and (call := parsed(as_call)) and (call.is_sweep_override() or not holds_names):
        return as_call
    if ADDRESS.match(text.removeprefix("null,")):
        return ",".join(map(_as_name, NEXT_ADDRESS.split(text)))
    return NAME.sub(lambda name: _as_name(name[0]), text) if holds_names else WORD.sub(_as_word, text)


def decoded(text: str) -> str:
    """As it was typed."""
    return urllib.parse.unquote(text, errors="surrogatepass")


def decoded_value(value: Any) -> Any:
    if isinstance(value, list):
        return [decoded_value(item) for item in value]
    if isinstance(value, dict):
        return {decoded_value(key): decoded_value(item) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    text = decoded(value)
    return unquoted(text) if QUOTED.fullmatch(text) else re.sub(r"\\([][(){}:=, ])", r"\1", text)


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def unquoted(text: str) -> str:
    found = parsed(text) if QUOTED.fullmatch(text) else None
    return text if found is None else str(found.value())


def not_interpolated(text: str) -> str:
    """Keeps OmegaConf from reading ${...} as an interpolation."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


@lru_cache(maxsize=1024)
def parsed(value: str) -> Override | None:
    """None where Hydra's grammar has no reading."""
    with suppress(HydraException, ValueError):
        return _parser().parse_override(f"key={value}")
    return None


@cache
def _parser() -> OverridesParser:
    return OverridesParser.create()


def _as_word(word: re.Match[str]) -> str:
    text = word[0].strip()
    is_key = word.string.startswith(":", word.end())
    return _as_name(text) if is_key and as_key(text) == text else _percent_encoded(text)


def _as_name(text: str) -> str:
    text = text.strip()
    if LOOKS_TYPED.match(text) and text.isascii():
        return f"%{ord(text[0]):02X}{_percent_encoded(text[1:])}"
    return _percent_encoded(text)


def _percent_encoded(text: str) -> str:
    return urllib.parse.quote(text, safe="/+", errors="surrogatepass").replace("~", "%7E")
