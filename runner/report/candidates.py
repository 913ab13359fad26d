"""The candidates of a search, as a table."""

from runner.report.error_scale import ErrorScale
from runner.report.wording import describe_candidate, describe_k
from runner.results.record import Record

REMARKS = {
    "chosen": "<- chosen",
    "finished": "",
    "dropped": "dropped early",
    "not_fitted": "could not be fitted",
    "other_task": "not for this task",
}


def candidates_table(record: Record) -> list[list[str]]:
    """A header, then the best first. Empty for a plain run."""
    if len(record["search"]) == 1:
        return []
    show = ErrorScale.of(record).text
    entries = sorted(
        record["search"], key=lambda entry: (entry["estimated"] is None, entry["estimated"] or 0, entry["status"])
    )
    return [
        ["candidate", "best k", "estimated", ""],
        *(
            [
                describe_candidate(entry),
                "-" if entry["k"] is None else describe_k(entry["k"], entry["measure"]),
                show(entry["estimated"]),
                REMARKS[entry["status"]],
            ]
            for entry in entries
        ),
    ]
