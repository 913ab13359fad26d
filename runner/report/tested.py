"""A test of the model on the user's own rows, in plain sentences and in the terminal."""

from collections.abc import Iterator

from runner.report.console import say, say_wrapped
from runner.report.error_scale import ErrorScale
from runner.report.expectation import COUNTED
from runner.report.terminal import show_scores
from runner.report.wording import count_of, describe_frequency, format_share, quoted
from runner.results.record import Record
from runner.study.fields import RealError
from runner.testing.fields import Error, Shift, Tested
from runner.testing.hashes import are_beyond_chance

SHIFTS_NAMED = 3
OF_FORMAT_1 = "An earlier release made this run, and stored too little to tell {}. Run it again for that."


def show_tested(tested: Tested, record: Record, name: str) -> None:
    say(f"Tested on {name}: {count_of(tested['rows'], 'row')}", style="bold")
    sampled = f", from a sample of {tested['scores_rows']:,}" if tested["scores_rows"] < tested["rows"] else ""
    show_scores(record | {"diagnostics": tested["scores"]}, f"On these rows{sampled}", whole_in="--json")
    say("", "Verdict", style="bold")
    for sentence in verdict_of_test(tested, record):
        say_wrapped(sentence, lead="  - ")
    for warning in tested["warnings"]:
        say_wrapped(warning, lead="  Warning: ", style="yellow")


def verdict_of_test(tested: Tested, record: Record) -> list[str]:
    scale = ErrorScale.of(record)
    found = f"The {scale.name} on these rows is {_with_interval(tested['error'], scale)}"
    if tested["loss"] in COUNTED:
        found += f": it is wrong for {describe_frequency(tested['error']['estimate'])} {COUNTED[tested['loss']][0]}"
    return [f"{found}.", _agreement(tested, scale), *_causes(tested, record, scale), _copies(tested, record, scale)]


def _with_interval(error: Error | RealError, scale: ErrorScale) -> str:
    return f"{scale.text(error['estimate'])} (95% interval {scale.interval(error['low'], error['high'])})"


def _agreement(tested: Tested, scale: ErrorScale) -> str:
    if (promised := tested["promised"]) is None:
        return "The run promised nothing to compare it with (assessment=none)."
    promise = f"the promised {_with_interval(promised, scale)}"
    if tested["agrees"]:
        return f"That agrees with {promise}: chance can explain the gap."
    return f"That is {tested['comparison']} than {promise}, by more than chance explains."


def _causes(tested: Tested, record: Record, scale: ErrorScale) -> Iterator[str]:
    """Shifts do no harm while the error agrees, and --json lists them all."""
    if tested["agrees"]:
        return
    unseen, moved = record["unseen_subjects"], {shift["column"] for shift in tested["shifted"] or []}
    # New values of a nominal column would have shown as a shift.
    if unseen and tested["comparison"] == "worse" and unseen["column"] not in set(record["data"]["nominal"]) - moved:
        yield (
            f"The promise was for known subjects. For new values of {quoted(unseen['column'])}, the run expected "
            f"{_with_interval(unseen['real_error'], scale)}."
        )
    if (shifted := tested["shifted"]) is None:
        yield OF_FORMAT_1.format("which columns have moved")
        return
    if shifted:
        more = (
            f" So {'has' if n_more == 1 else 'have'} {n_more:,} more."
            if (n_more := len(shifted[SHIFTS_NAMED:]))
            else ""
        )
        yield f"Moved most since training: {_described(shifted)}.{more}"
    if tested["target_shifts"]:
        yield f"The target has moved: {_described(tested['target_shifts'])}."
    if not shifted:
        is_unexplained = tested["comparison"] == "worse" and not tested["target_shifts"]
        cause = " Their link with the target may have changed, or the way that rows are labelled."
        yield "No column has moved by more than chance." + cause * is_unexplained


def _described(shifts: list[Shift]) -> str:
    return "; ".join(
        f"{quoted(shift['column'])} ({shift['gained']} in {format_share(shift['share'], 0)} of rows, "
        f"up from {format_share(shift['training_share'], 0)})"
        for shift in shifts[:SHIFTS_NAMED]
    )


def _copies(tested: Tested, record: Record, scale: ErrorScale) -> str:
    copies, expected = tested["copies"], tested["expected_copies"]
    if copies is None or expected is None:
        question = "whether any row is a copy of a training row"
        is_old = record["format"] == 1
        return OF_FORMAT_1.format(question) if is_old else f"The run's folder has lost the hashes that tell {question}."
    if not copies:
        return "No row is a copy of a training row."
    are = "is a copy of a training row" if copies == 1 else "are copies of training rows"
    counted = f"{copies:,} of the {count_of(tested['rows'], 'row')} {are}"
    if copies == tested["rows"]:
        counted = f"All {copies:,} rows {are}" if copies > 1 else f"The one row {are}"
    if not are_beyond_chance(copies, expected):
        return f"{counted}, which is no surprise: the training rows repeat each other as often."
    if others := tested["error_without_copies"]:
        return (
            f"{counted}, which may flatter the model. On the rest, the {scale.name} is {_with_interval(others, scale)}."
        )
    return f"{counted}, so this is no test of the model on new rows."
