"""Who wants to hear that a kernel is being compiled rather than loaded. Watching costs no import of Numba."""

from collections.abc import Callable

watchers: list[Callable[[], None]] = []
