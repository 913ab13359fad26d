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


def without_credentials(url: str) -> str:
    """For a link, which would not work with a hidden password in it."""
    return re.sub(r"://\S*@", "://", url)
