"""Finding a new cell among the categories that training saw."""

import contextlib

import numpy as np

from runner.data.types.levels import TRUTH, loosely, plainly_spaced
from runner.data.types.missing import is_missing


class Categories:
    """Another program may have turned the code 07 into 7.0, or TRUE into True. That counts if one level fits."""

    def __init__(self, levels: tuple[str, ...], ignores_case: bool) -> None:
        self._ignores_case = ignores_case
        self.missing_words = list(filter(is_missing, levels))
        self._exact = {level: code for code, level in enumerate(levels)}
        self._alike: dict[object, float] = {}
        for code, level in enumerate(levels):
            likeness = self._likeness(level)
            self._alike[likeness] = np.nan if likeness in self._alike else code

    def code(self, text: str) -> float:
        return self._exact[text] if text in self._exact else self._alike.get(self._likeness(text), np.nan)

    def fits_several(self, text: str) -> bool:
        return bool(np.isnan(self._alike.get(self._likeness(text), 0)))

    def _likeness(self, text: str) -> object:
        if text[-1:].isdecimal():
            with contextlib.suppress(ValueError):
                if abs(number := float(text)) < 2**53:
                    return number
        return loosely(text) if self._ignores_case or text.lower() in TRUTH else plainly_spaced(text)
