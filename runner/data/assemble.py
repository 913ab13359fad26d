"""From cells to a dataset: the target, the predictors, the groups, and an account of what was inferred."""

from dataclasses import replace

import numpy as np

from learners.core.arrays import Ints
from learners.core.errors import BestkError
from learners.core.table import Table, make_table
from learners.core.target import target_named
from runner.data.cells import Cells, counted, listing
from runner.data.dataset import Dataset
from runner.data.leaks import COUNT
from runner.data.matrix import map_threaded, stack
from runner.data.options import Options
from runner.data.predictors import COPY, EMPTY, Candidate, Screening
from runner.data.repeats import Repeats, joined, renumbered
from runner.data.roles import Roles, read_groups, read_time
from runner.data.spelling import Spelling
from runner.data.summary import summarise
from runner.data.target import read_target

LISTED_WARNINGS = 8
DOUBTS: dict[str | None, str] = {COPY: "matches the target one to one", COUNT: "counts up as row numbers do"}


def assemble(cells: Cells, options: Options, name: str, source: str | None = None) -> Dataset:
    """Empties `cells` on the way, so that a large file's text is gone before its table is made."""
    if not cells.n_rows:
        raise BestkError(f"{name} has no rows of data.")
    roles, spelling, n_read = Roles.of(cells, options), Spelling(options), cells.n_rows
    is_nominal = roles.target in roles.nominal | cells.nominal
    task = "regression" if roles.target in roles.numeric and options.task == "auto" else options.task
    target = read_target(cells, roles.target, replace(options, task=task), spelling, is_nominal)
    read, cells = cells, cells.where(target.is_labelled)
    target.values = target.values[target.is_labelled]
    groups = None if roles.group is None else read_groups(cells, roles.group)
    time = None if roles.time is None else read_time(cells, roles.time, spelling)

    screening = Screening(cells, target, roles, options, spelling, n_read)
    names = [column for column in cells.columns if column != roles.target]
    candidates = map_threaded(screening.candidate, names, cells.n_rows * len(names))
    read.columns.clear()
    cells.columns.clear()
    used = _used(candidates, roles.target)
    x = stack([candidate.values for candidate in used if candidate.values is not None])
    for candidate in candidates:
        candidate.values = None
    y = target.values if target.classes is None else target.values.astype(np.intp)
    table = make_table(
        x, y, [candidate.column for candidate in used], target_named(roles.target, target.classes), time=time
    )
    groups, repeat_notes = _groups(table, groups, options)
    table = Table(table.schema, table.x, table.y, groups, table.time)

    summary = summarise(
        table,
        name,
        source=source,
        ignored=_ignored(candidates, cells),
        unlabelled_rows=n_read - table.n_rows,
        group=roles.group,
        time=roles.time,
        notes=[*cells.header.notes, *cells.notes, *target.notes, *_type_notes(used, roles, cells), *repeat_notes],
    )
    warnings = [
        *target.warnings,
        *(spelling.warnings[column] for column in cells.header.names if column in spelling.warnings),
        *(warning for candidate in used for warning in candidate.warnings),
        *(advice for candidate in candidates for advice in candidate.advice),
    ]
    if len(warnings) > LISTED_WARNINGS + 1:
        warnings[LISTED_WARNINGS:] = [f"There are {len(warnings) - LISTED_WARNINGS:,} more warnings about columns."]
    decided = {key: dict(sorted(by_column.items())) for key, by_column in spelling.decided.items()}
    learnt = {**decided, "case": options.case, "header": list(cells.header.names) if cells.header.is_absent else None}
    return Dataset(table, summary, tuple(warnings), learnt)


def _used(candidates: list[Candidate], target: str) -> list[Candidate]:
    if used := [candidate for candidate in candidates if candidate.left_out is None]:
        return used
    usable = [candidate for candidate in candidates if candidate.values is not None]
    if len(usable) == 1 and usable[0].left_out in DOUBTS:
        # With nothing else to learn from, the user can only have meant this column.
        (only,) = usable
        only.warnings.append(f"The only predictor, '{only.column.name}', {DOUBTS[only.left_out]}.")
        only.left_out = None
        return usable
    if not candidates:
        raise BestkError(f"'{target}' is the only column, so nothing can predict it. Is data.separator needed?")
    reasons = listing(f"'{candidate.column.name}' ({candidate.left_out})" for candidate in candidates)
    raise BestkError(f"No column is left to predict '{target}' from: {reasons}. data.keep=[NAME] brings one back.")


def _ignored(candidates: list[Candidate], cells: Cells) -> dict[str, str]:
    """A column with neither name nor cells is only a stray separator."""
    reasons = {candidate.column.name: candidate.left_out for candidate in candidates if candidate.left_out}
    unnamed = frozenset() if cells.header.is_absent else cells.header.unnamed
    return {
        name: f"{reason} (the column has no name)" if name in unnamed else reason
        for name, reason in reasons.items()
        if not (reason == EMPTY and name in cells.header.unnamed)
    }


def _type_notes(used: list[Candidate], roles: Roles, cells: Cells) -> list[str]:
    columns = [candidate.column for candidate in used]
    dates = [column.name for column in columns if column.is_date]
    codes = [
        column.name
        for column in columns
        if column.levels
        and column.name not in roles.nominal | cells.nominal
        and "".join(column.levels).isascii()
        and "".join(column.levels).isdecimal()
    ]
    notes = [f"Dates, used in their order: {listing(dates)}."] if dates else []
    return notes + ([f"Codes with leading zeros, so nominal (data.numeric): {listing(codes)}."] if codes else [])


def _groups(table: Table, given: Ints | None, options: Options) -> tuple[Ints | None, list[str]]:
    groups, notes = given, []
    if options.duplicates != "independent" and (repeats := Repeats.of(table)):
        copies = repeats.patterns if options.duplicates == "together" else repeats.copies()
        if copies is None:
            count = counted(table.n_rows - len(repeats.sizes), "repeated row")
            notes.append(f"{count}, as chance explains: split like any other (data.duplicates).")
        else:
            count = counted(table.n_rows - len(np.unique(copies)), "repeated row")
            notes.append(f"{count}: copies stay on one side of every split (data.duplicates).")
            groups = copies if given is None else joined(given, copies)
    return None if groups is None else renumbered(groups), notes
