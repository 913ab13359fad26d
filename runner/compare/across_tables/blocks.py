"""Which learners ran on which tables: a block in which every learner has an error on every table."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from runner.compare.ranking.group import Entry, Group
from runner.compare.runs.competitor import Settings, gather

FEWEST_TABLES = 3

Learner = tuple[tuple[str, str], ...]  # its settings


@dataclass(frozen=True, eq=False)
class Block:
    tables: list[Group]
    entries: dict[Learner, list[list[Entry]]]  # by table; several where it ran under several estimators
    other_tables: list[Group]  # on which some of these learners ran, but not all
    other_learners: list[Learner]  # which ran on some of these tables, but not all


def blocks_of(groups: Sequence[Group]) -> list[Block]:
    """Losses may differ between tables. Where a table ran under several, each loss is compared apart."""
    contests = [group for group in groups if len(_by_learner(group)) > 1]
    by_table = gather(contests, _table)
    is_repeated = any(len(gather(same, lambda group: group.winner.run.loss)) > 1 for same in by_table)
    by_loss = gather(contests, lambda group: group.winner.run.loss) if is_repeated else [contests]
    blocks = [block for same_loss in by_loss if (block := _largest_block(_one_for_each_table(same_loss)))]
    return sorted(blocks, key=lambda block: -len(block.tables))


def _table(group: Group) -> Settings:
    """A file with fewer rows, or with a column left out, is no new evidence."""
    run, data = group.winner.run, group.record["data"]
    if group.record["population"]:
        return run.table
    origin = data["source"] or run.data_settings.get("data.name") or run.table_digest
    return {"origin": origin, "sheet": run.data_settings.get("data.sheet", "null"), "target": data["target"]}


def _one_for_each_table(groups: Sequence[Group]) -> list[Group]:
    return [max(same, key=lambda group: (len(_by_learner(group)), group.rows)) for same in gather(groups, _table)]


def _by_learner(group: Group) -> dict[Learner, list[Entry]]:
    """The estimator is no part of a learner, and may well differ between a small table and a large one."""
    entries = defaultdict(list)
    for entry in group.entries:
        if entry.real_error:
            entries[tuple(entry.runs[0].method_in("learner", "family", "selection").items())].append(entry)
    return dict(entries)


def _largest_block(groups: Sequence[Group]) -> Block | None:
    by_table = [_by_learner(group) for group in groups]
    ran_on: dict[Learner, frozenset[int]] = defaultdict(frozenset)
    for table, entries in enumerate(by_table):
        for learner in entries:
            ran_on[learner] |= {table}
    tables = _fullest(Counter(ran_on.values()))
    if not tables:
        return None
    learners = [learner for learner, own in ran_on.items() if own >= tables]
    other_tables = frozenset[int]().union(*(ran_on[learner] for learner in learners)) - tables
    return Block(
        tables=[groups[table] for table in sorted(tables)],
        entries={learner: [by_table[table][learner] for table in sorted(tables)] for learner in learners},
        other_tables=[groups[table] for table in sorted(other_tables)],
        other_learners=[learner for learner, own in ran_on.items() if own & tables and not own >= tables],
    )


def _fullest(learners: Counter[frozenset[int]]) -> frozenset[int]:
    """The tables of the block with the most errors, given how many learners ran on each set of tables.

    It starts from each such set, and adds the learners that lose it the fewest tables first.
    """
    sets = [tables for tables in learners if len(tables) >= FEWEST_TABLES]
    fullest, most = frozenset[int](), 0
    for start in sets:
        tables, n_learners = start, 0
        for other in sorted(sets, key=lambda other: -len(other & start)):
            if len(tables & other) >= FEWEST_TABLES:
                tables, n_learners = tables & other, n_learners + learners[other]
                if n_learners > 1 and n_learners * len(tables) > most:
                    fullest, most = tables, n_learners * len(tables)
    return fullest
