"""Keeping the password of a tracking URI out of files and messages."""

import re

HIDDEN = "***"

# To the last @, since people leave @ and / in a password unescaped.
_AFTER_USER = re.compile(r"(://[^\s:/]*:)\S+(@)")
_IN_QUERY = re.compile(r"([?&;](?:\w*password|pwd|\w*token)=)[^\s&;'\"]+()", re.IGNORECASE)


def redact(text: str) -> str:
    """The text with the password of every URI in it hidden."""
    for pattern in (_AFTER_USER, _IN_QUERY):
        text = pattern.sub(rf"\1{HIDDEN}\2", text)
    return text


def redact_pieces(text: str, uri: str) -> str:
    """A driver cuts a password at an unescaped @ or /, and then quotes a piece of it as a bad host or port."""
    credentials = _AFTER_USER.search(uri)
    password = uri[credentials.end(1) : credentials.start(2)] if credentials else ""
    for piece in re.findall(r"[^@/:#?\[\]]+", password):
        text = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", HIDDEN, text, flags=re.IGNORECASE)
    return redact(text)


def has_spaced_password(uri: str) -> bool:
    """`redact` cannot tell where such a password ends."""
    return bool(re.search(r"://[^\s:/]*:.*\s.*@", uri, re.DOTALL))


def without_credentials(url: str) -> str:
    """For a link, which would not work with a hidden password in it."""
    return re.sub(r"://\S*@", "://", url)
