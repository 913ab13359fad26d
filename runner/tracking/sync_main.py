"""The program of the sync process: a line of JSON in, a line of JSON out, until its input ends.

Only the main thread reads the input. On Windows, importing NumPy hangs while another thread reads a piped stdin.
"""

import gc
import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

from runner.common.secrets import redact_pieces
from runner.tracking.deadline import Deadline
from runner.tracking.destination import Destination, Wanted

REASON_LENGTH = 300


def main() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what libraries print is no answer
    deadline = Deadline()
    threading.Thread(target=deadline.enforce, daemon=True).start()
    gc.disable()  # imports make no garbage, and looking for it would add a third to their time
    import runner.tracking.mirror  # noqa: F401

    gc.freeze()
    gc.enable()
    for line in sys.stdin:
        request = json.loads(line)
        try:
            answer = [_carry_out(request, deadline), None]
        except Exception as error:  # MLflow passes on whatever its drivers raise
            answer = [None, _reason(error, request["destination"]["uri"])]
        print(json.dumps(answer), file=answers, flush=True)


def _carry_out(request: dict[str, Any], deadline: Deadline) -> object:
    from runner.tracking.evaluations import log_evaluation
    from runner.tracking.mirror import mirror, settle_abandoned_runs
    from runner.tracking.model_package import warm_up
    from runner.tracking.pages import find_pages
    from runner.tracking.store import open_store

    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["environment"])
    destination = Destination(**request["destination"])
    with deadline.allowing(destination.timeout):
        store = open_store(destination, deadline)
        if request["action"] == "log":
            return mirror(store, Path(request["folder"]))
        if request["action"] == "log_evaluation":
            log_evaluation(store, request["run_id"], request["name"], request["content"])
            return None
        settle_abandoned_runs(store)
        if request["action"] == "find_pages":
            return find_pages(store, Wanted(*request["wanted"]))
        warm_up()
        return None


def _reason(error: BaseException, uri: str) -> str:
    """The first cause, such as "Connection refused", without the pages of wrappers around it."""
    while cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        error = cause
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return " ".join(redact_pieces(text, uri).split())[:REASON_LENGTH] or type(error).__name__


if __name__ == "__main__":
    main()
