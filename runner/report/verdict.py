"""What a run found, in plain sentences. The text is not escaped: whatever shows it does that."""

from runner.report.choice import describe_choice, describe_learner, describe_population
from runner.report.columns import columns_that_matter
from runner.report.ensemble import describe_ensemble, mention_auto
from runner.report.expectation import what_to_expect
from runner.report.goal import describe_goal
from runner.report.misses import advice_on_rare_classes, what_it_misses
from runner.results.record import Record


def verdict(record: Record) -> list[str]:
    """First what anyone would ask of a model, then in brief how it was chosen. The page has that in full."""
    missed = what_it_misses(record)
    return [
        *what_to_expect(record),
        *([" ".join(missed.sentences)] if missed else []),
        columns_that_matter(record),
        *advice_on_rare_classes(record),
        *describe_goal(record),
        *describe_learner(record),
        *describe_ensemble(record),
        describe_choice(record),
        *describe_population(record),
        *mention_auto(record),
    ]
