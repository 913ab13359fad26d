"""One digest of source code, for whatever must be redone when the code changes."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def digest_of_sources(places: Iterable[Path]) -> str:
    """Each place is a file, or a folder that stands for the Python files in and below it."""
    files = (file for place in places for file in ([place] if place.is_file() else sorted(place.rglob("*.py"))))
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()
