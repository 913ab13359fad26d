"""The candidates of a search, as a table."""

from runner.report.ensemble import member_name
from runner.report.error_scale import ErrorScale
from runner.report.wording import describe_candidate, describe_k, format_share
from runner.results.record import Record, members_tried, rivals
from runner.study.fields import SearchEntry

REMARKS = {
    "chosen": "<- chosen",
    "finished": "",
    "dropped": "dropped early",
    "not_fitted": "could not be fitted",
    "other_task": "not for this task",
    "too_many_rows": "too many rows",
}


def candidates_table(record: Record) -> list[list[str]]:
    """A header, then the best first; then the same for those within the winner. Empty for a plain run."""
    if len(record["search"]) == 1:
        return []
    show, members = ErrorScale.of(record).text, members_tried(record)

    def row(entry: SearchEntry, name: str) -> list[str]:
        k = "-" if entry["k"] is None else describe_k(entry["k"], entry["measure"])
        remark = f"kept, {format_share(entry.get('share'), 0)}" if entry.get("share") else REMARKS[entry["status"]]
        return [name, k, show(entry["estimated"]), remark]

    return [
        ["candidate", "best k", "estimated", ""],
        *(row(entry, describe_candidate(entry)) for entry in _best_first(rivals(record))),
        *(row(entry, f"- {member_name(entry, members)}") for entry in _best_first(members)),
    ]


def _best_first(entries: list[SearchEntry]) -> list[SearchEntry]:
    return sorted(entries, key=lambda entry: (entry["estimated"] is None, entry["estimated"] or 0, entry["status"]))
