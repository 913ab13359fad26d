"""Ranks over tables in words."""

from dataclasses import replace

from runner.compare.across_tables.ranks import RankedLearner, TableRanks
from runner.compare.ranking.text import NAMES_WIDTH, entry_colours
from runner.compare.section import Cell, Column, Section, format_p
from runner.compare.statistics import LEVEL
from runner.report.wording import list_some

TESTS = f"Wilcoxon signed-rank tests at {LEVEL:.0%} with Holm's correction"
MOST_IN_MATRIX = 12


def ranks_section(found: TableRanks) -> Section:
    learners, best, colours = found.learners, found.learners[0], learner_colours(found)
    bars = ["  ".join("|" if at in tie else " " for tie in found.ties).rstrip() for at in range(len(learners))]
    columns = [
        Column("learner", [Cell(each.name, each.mean_rank == best.mean_rank, colours[each.name]) for each in learners]),
        Column.of("mean rank", [format_rank(each) for each in learners]),
        Column.of("best on", [str(sum(_is_best(each, found))) for each in learners]),
        Column.of("Holm p", [format_p(found.p_adjusted.get((best.name, each.name))) for each in learners]),
        Column.of("not told apart", bars, is_number=False),
    ]
    explanation = (
        "On each table the best learner has rank 1, the next 2, and so on. An upright bar joins learners that the "
        "tests cannot tell apart, which is no proof that they are equal. Holm p says how often luck alone would put "
        "two learners this far apart, allowing for the number of pairs."
    )
    return Section(f"Across {_tables(found)}", columns, _verdict(found), explanation)


def errors_section(found: TableRanks) -> Section:
    """A row for each table and a column for each learner, as papers have it."""
    scales = [group.scale for group in found.tables.values()]
    is_mixed = len({scale.name for scale in scales}) > 1
    names = [f"{name} ({scale.name})" if is_mixed else name for name, scale in zip(found.tables, scales, strict=True)]
    columns = [Column.of("table", [*names, "mean rank", "Holm p"], is_number=False)]
    best = found.learners[0]
    for learner in found.learners:
        on_tables = zip(scales, learner.errors, _is_best(learner, found), learner.entries, strict=True)
        cells = [Cell(scale.text(error), is_best, run=entry.runs[0]) for scale, error, is_best, entry in on_tables]
        p = format_p(found.p_adjusted.get((best.name, learner.name)))
        summary = [Cell(format_rank(learner), learner.mean_rank == best.mean_rank), Cell(p)]
        columns.append(Column(learner.name, cells + summary, is_number=True))
    title = f"Real {'error' if is_mixed else scales[0].name} on each table"
    return Section(title, columns, [f"The best is in bold. Holm p is against {best.name}, from {TESTS}."])


def pairs_section(found: TableRanks) -> Section:
    """Of the leading learners, where there are many. leaderboard.json has every pair."""
    names = [learner.name for learner in found.learners[:MOST_IN_MATRIX]]
    columns = [Column.of("", names[1:], is_number=False)]
    columns += [
        Column.of(better, [format_p(found.p_adjusted.get((better, worse))) for worse in names[1:]])
        for better in names[:-1]
    ]
    return Section("Holm p for each pair", columns)


def learner_colours(found: TableRanks) -> dict[str, str]:
    return entry_colours([replace(learner.entries[0], name=learner.name) for learner in found.learners])


def standing_of_best(found: TableRanks) -> str:
    first, second = found.learners[:2]
    return f"{'shares' if first.mean_rank == second.mean_rank else 'has'} the best mean rank"


def format_rank(learner: RankedLearner) -> str:
    return f"{learner.mean_rank:.2f}"


def _is_best(learner: RankedLearner, found: TableRanks) -> list[bool]:
    """For each table."""
    return [rank == least for rank, least in zip(learner.ranks, found.least_ranks, strict=True)]


def _tables(found: TableRanks) -> str:
    losses = {group.scale.name for group in found.tables.values()}
    by = f", by {losses.pop()}" if len(losses) == 1 else ""
    return f"{len(found.tables)} tables{by}: {list_some(list(found.tables), NAMES_WIDTH // 2)}"


def _verdict(found: TableRanks) -> list[str]:
    best, tied = found.learners[0], found.tied_with_best
    rivals = f"cannot tell it from {list_some(tied, NAMES_WIDTH)}" if tied else "tell it from every other"
    sentences = [f"{best.name} {standing_of_best(found)}, {format_rank(best)}. {TESTS} {rivals}."]
    if len(found.tables) < found.tables_needed:
        sentences.append(
            f"No test can succeed on {len(found.tables)} tables: to tell any of {len(found.learners)} learners apart "
            f"takes at least {found.tables_needed}."
        )
    if found.is_relative:
        sentences.append("The tables' errors have different units, so the tests take each as a share of its baseline.")
    if found.learners_left_out:
        names = list_some(found.learners_left_out, NAMES_WIDTH)
        sentences.append(f"Left out, for having no real error on some of these tables: {names}.")
    if found.tables_left_out:
        names = list_some(found.tables_left_out, NAMES_WIDTH)
        sentences.append(f"Left out, as some of these learners have no real error there: {names}.")
    return sentences
