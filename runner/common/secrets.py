"""Keeping secrets out of files and messages. A secret is known by its place, since it may look like anything.

In an address, only the scheme, the host and the path are public: a token may stand for the user, and a parameter of
any name may hold one. Anywhere else, a secret is the value of a name that ends in a word for a credential.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

HIDDEN = "***"
# A shorter text turns up in messages by chance, and hiding it there would garble them.
SHORTEST_QUOTED_SECRET = 4

# The last word says what a name holds: api_key and apiKey hold a key, but token_pattern and turkey hold none.
_CREDENTIAL = r"(?i:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|authorization|(?:api|(?<![a-z]))key)|Key"
# One slash will do, since that is all that a Path leaves of two. Three slashes begin the path of a file.
_SCHEME = r"\w\w:/{1,2}+"
_IN_A_SENTENCE = r"""\S+?(?=['")\].,:]*(?:\s|$))"""
_ADDRESS = re.compile(rf"{_SCHEME}{_IN_A_SENTENCE}")
# To the last @, since people leave @ and / in a password unescaped.
_LOGIN = re.compile(rf"{_SCHEME}(?!/)(.+)@", re.DOTALL)
_PARAMETER = re.compile(r"(?:\?|[&;](?=[\w.-]+=))(?:[\w.-]+=)?(.+?)(?=[&;][\w.-]+=|\Z)", re.DOTALL)
_NAMED = re.compile(
    rf"""(?:{_CREDENTIAL})=(?!\.\.\.)('[^']*'|"[^"]*"|\{{[^}}]*\}}|\S+?(?=[&;]\w+=)|{_IN_A_SENTENCE})"""
)

# bestk's own keys for columns and labels, which may look like anything: one-hot columns have names such as key=G.
_NAMES = ("target", "group", "time", "ignore", "keep", "nominal", "numeric", "missing", "matrix", "cells")

Span = tuple[int, int]


def redact(text: str, known: Iterable[str] = ()) -> str:
    """A message or a command without its secrets. `known` are secrets that it may quote out of their place."""
    spans = [named.span(1) for named in _NAMED.finditer(text)]
    for address in _ADDRESS.finditer(text):
        spans += _private_parts(text, *address.span())
    for secret in known:
        if len(secret) >= SHORTEST_QUOTED_SECRET:
            spans += [found.span() for found in re.finditer(rf"(?<!\w){re.escape(secret)}(?!\w)", text)]
    return _hide(text, spans)


def redact_settings(settings: Any) -> Any:
    """Nested settings without their secrets."""
    return _redacted(settings, [], is_argument=False)


def redact_arguments(arguments: Any) -> Any:
    """The same for what is known to be meant for the user's own code, with no `_target_` to say so."""
    return _redacted(arguments, [], is_argument=True)


def secrets_in(settings: Any, are_arguments: bool = False) -> list[str]:
    """What those two hide."""
    found: list[str] = []
    _redacted(settings, found, are_arguments)
    return found


def model_may_hold_secret(config: Mapping[str, Any]) -> bool:
    """An estimator that was given a key is stored with it, in whichever of its attributes."""
    return HIDDEN in str(config.get("learner"))


def redact_pieces(text: str, uri: str) -> str:
    """A driver cuts a password at an unescaped @ or /, and then quotes a piece of it as a bad host or port."""
    for secret in secrets_in(uri):
        for piece in re.findall(r"[^@/:#?\[\]]+", secret):
            text = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", HIDDEN, text, flags=re.IGNORECASE)
    return redact(text)


def has_spaced_password(uri: str) -> bool:
    """In a message, `redact` cannot tell where such a secret ends."""
    return any(re.search(r"\s", login[1]) for login in _LOGIN.finditer(uri))


def without_credentials(url: str) -> str:
    """For a link, which would not work with a hidden secret in it."""
    return re.split(r"[?;]", re.sub(r"://\S*@", "://", url))[0]


def _redacted(value: Any, found: list[str], is_argument: bool) -> Any:
    """Names count only among the arguments of the user's own code. Elsewhere a key may be the label of a class."""
    if isinstance(value, list):
        return [_redacted(item, found, is_argument) for item in value]
    if isinstance(value, dict):
        is_argument = is_argument or "_target_" in value
        shown = {}
        for name, item in value.items():
            if is_argument and re.search(rf"(?:{_CREDENTIAL})$", str(name)) and type(item) in (str, int):
                found.append(str(item))
                shown[name] = HIDDEN
            elif name in _NAMES and not is_argument:
                shown[name] = item
            else:
                shown[name] = _redacted(item, found, is_argument or name == "estimator")
        return shown
    if not isinstance(value, str):
        return value
    spans = [named.span(1) for named in _NAMED.finditer(value)]
    if address := re.search(_SCHEME, value):  # which runs to the end of a setting, spaces and all
        spans += _private_parts(value, address.start(), len(value))
    found += [value[start:end] for start, end in spans]
    return _hide(value, spans)


def _private_parts(text: str, start: int, end: int) -> Iterator[Span]:
    """Of the address from `start` to `end`. They overlap where it can be read in two ways."""
    if login := _LOGIN.match(text, start, end):
        yield login.span(1)
    for parameter in _PARAMETER.finditer(text, start, end):
        yield parameter.span(1)


def _hide(text: str, spans: list[Span]) -> str:
    pieces, shown_from = [], -1
    for start, end in sorted(spans):
        if start > shown_from:
            pieces += [text[max(shown_from, 0) : start], HIDDEN]
        shown_from = max(shown_from, end)
    return "".join([*pieces, text[max(shown_from, 0) :]])
