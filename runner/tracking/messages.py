"""What the courier and its child process say to each other: a line of JSON each way.

An empty line from the child is its pulse.
"""

from typing import TypedDict

from runner.tracking.destination import Destination

LONGEST_REQUEST_SECONDS = 900
GRACE_SECONDS = 2  # for the child to finish the run in hand after its parent has gone


class Request(TypedDict):
    destination: Destination
    folder: str | None  # the run to log; without one, the store is only made ready
    must_exist: bool  # whether an absent experiment is a mistake, or is to be made
    # A notebook may change either of these between two runs.
    cwd: str
    environment: dict[str, str]


class Reply(TypedDict):
    id: str | None  # the run's, or the experiment's where no run was named
    error: str | None
