"""The entry point: picks the subcommand, and turns whatever goes wrong into an exit status."""

import atexit
import gc
import importlib
import os
import signal
import sys
import traceback

from learners.core.errors import BestkError
from runner.cli.commands import COMMANDS
from runner.common.failures import is_interrupt
from runner.common.secrets import redact

FAILED = 1
INTERRUPTED = 128 + signal.SIGINT


def main() -> int:
    # Start-up makes many objects and frees few, so most collections would be wasted.
    gc.set_threshold(50_000)
    sys.unraisablehook = _heed_lost_interrupt
    try:
        status = dispatch(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = FAILED
    except (Exception, KeyboardInterrupt) as error:
        if is_interrupt(error):
            _end_interrupted()
        print(redact(traceback.format_exc()), end="", file=sys.stderr)
        status = FAILED
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.freeze()  # spares the interpreter a last walk over every library's objects
    return status


def _heed_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python would print a Ctrl-C that lands in a finaliser or a C callback, and carry on."""
    if is_interrupt(unraisable.exc_value):
        _end_interrupted()
    sys.__unraisablehook__(unraisable)


def _end_interrupted() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    print("\nInterrupted. Finished runs are kept; a sweep resumes when run again.", file=sys.stderr, flush=True)
    # A normal exit would wait for the threads that are still inside a kernel.
    atexit._run_exitfuncs()
    os._exit(INTERRUPTED)


def dispatch(argv: list[str]) -> int:
    command, arguments = (argv[0], argv[1:]) if argv and argv[0] in COMMANDS else ("run", argv)
    try:
        status: int = importlib.import_module(f"runner.cli.{command}").main(arguments)
    except BestkError as error:
        message = str(error)
    except MemoryError:
        message = "Out of memory. Try n_jobs=1, fewer rows or columns, or a larger machine."
    else:
        return status
    from runner.report.terminal import show_error

    show_error(redact(message))
    return FAILED
