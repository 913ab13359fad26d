"""Records of earlier formats, as today's. The files on disk stay as they are."""

from typing import Any, cast

from runner.results.record import Record
from runner.results.thinning import thinned
from runner.study.fields import Diagnostics


def migrated(record: dict[str, Any]) -> dict[str, Any]:
    """`format` keeps the number that the run was written with."""
    return _from_format_1(record) if record["format"] == 1 else record


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    chosen, learner = record["chosen"], record["run"]["options"]["learner"]
    only = {"learner": learner, "settings": {}, "measure": record["measure"], "status": "chosen"}
    thin = thinned(cast(Record, record))
    diagnostics = thin["diagnostics"]
    data = record["data"]
    added: dict[str, Any] = {"text": [], "date_parts": [], "labels": None, "positive": None, "weight": None}
    return {
        **thin,
        "data": data | added | {"whole_digest": data["digest"], "whole_rows": data["rows"]},
        "chosen": chosen | {"learner": learner},
        "search": [only | {"k": chosen["k"], "estimated": chosen["estimated"]}],
        "signal": "found" if record["beats_baseline"] else "none",
        "goal": {
            "positive": None,
            "positive_is_default": False,
            "thresholds": None,
            "level": None,
            "calibrated": False,
        },
        "diagnostics": diagnostics and dict.fromkeys(Diagnostics.__annotations__) | diagnostics,
        "coefficients": None,
        "rare_class": None,
        "unseen_subjects": None,
    }
