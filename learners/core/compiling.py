"""Who wants to hear that a kernel is being compiled rather than loaded. Watching costs no import of Numba."""

from collections.abc import Callable

# Each is told whether later processes will find the kernel on disk.
watchers: list[Callable[[bool], None]] = []
