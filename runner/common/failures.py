"""What an exception means to a user: an interruption, or a reason that can be shown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from learners.core.errors import BestkError
from runner.common.secrets import redact


def is_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C in the middle of an import or a compilation may come out wrapped in another exception."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or is_interrupt(error.__context__))


def reason_of(error: BaseException) -> str:
    """Why a job failed. Ctrl-C is no failure of one job, and ends the sweep."""
    if is_interrupt(error):
        raise KeyboardInterrupt
    return redact(str(error) if isinstance(error, BestkError) else f"{type(error).__name__}: {error}")


@contextmanager
def hiding_secrets(known: Sequence[str] = ()) -> Iterator[None]:
    """An exception leaves the block without secrets in its message, or in those of the exceptions that led to it."""
    try:
        yield
    except Exception as error:
        link: BaseException | None = error
        while link is not None:
            link.args = tuple(redact(part, known) if isinstance(part, str) else part for part in link.args)
            link = link.__context__
        raise
