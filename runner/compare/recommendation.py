"""The one thing to do after a comparison."""

import shlex
from dataclasses import dataclass, replace

from runner.compare.across_tables.ranks import TableRanks
from runner.compare.across_tables.text import standing_of_best
from runner.compare.estimators.study import EstimatorStudy
from runner.compare.leaderboard import Leaderboard
from runner.compare.learning_curves.curves import largest_groups
from runner.compare.learning_curves.text import OUTLOOKS
from runner.compare.ranking.group import Group
from runner.compare.ranking.text import describe_entry
from runner.compare.runs.competitor import Competitor
from runner.compare.runs.names import folder_name
from runner.report.wording import baseline_name, count_of, list_some, setting

LISTED_PROBLEMS, LISTED_WIDTH = 4, 50


@dataclass(frozen=True)
class Recommendation:
    text: str
    run: Competitor | None = None  # where it is one model

    @property
    def command(self) -> str | None:
        folder = self.run and folder_name(self.run)
        return shlex.join(["bestk", "predict", folder, "new.csv"]) if folder else None


def recommend(board: Leaderboard) -> Recommendation:
    """It answers the widest question that the runs ask: which learner, else which estimator, else which model."""
    groups = largest_groups(board.groups)
    if board.across_tables:
        advice = _a_learner(board.across_tables)
    elif len(groups) > 1:
        advice = _one_for_each(groups, board)
    elif study := board.only_estimators(groups[0]):
        advice = _an_estimator(study)
    else:
        advice = _a_model(groups[0])
    sentences = [advice.text]
    if len(groups) == 1 and board.learning_curves:
        sentences.append(_about_rows(board))
    if advice.run and 0 < advice.run.share_of_table < 1:
        sentences.append(f"Leave out data.rows to learn from all {advice.run.record['data']['whole_rows']:,} rows.")
    if board.failures:
        sentences.append(f"{count_of(len(board.failures), 'job')} failed, and took no part.")
    return replace(advice, text=" ".join(sentences))


def _a_model(group: Group) -> Recommendation:
    """The winner, and not a simpler one that is tied with it: a tie is only a lack of evidence."""
    best, real, scale = group.entries[0], group.winner.real_error, group.scale
    if real is None:
        return Recommendation("Run these again with assessment=auto. Without a real error they cannot be ranked.")
    if not group.beats_baseline:
        return Recommendation(
            f"Rely on none of these models yet: not even the best, {best.name}, can be told from "
            f"{baseline_name(group.record)}."
        )
    delivered = replace(best, k=group.record["chosen"]["k"])  # of several seeds, the first
    sentences = [
        f"Use {describe_entry(delivered)}.",
        f"On new rows, expect its {scale.name} to be about {scale.text(real.estimate)}.",
    ]
    if unseen := group.record["unseen_subjects"]:
        sentences.append(
            f"On new values of {unseen['column']}, expect {scale.text(unseen['real_error']['estimate'])}; "
            f"if those are what you will predict, compare again with {setting('data.group', unseen['column'])}."
        )
    if tied := [entry.name for entry in group.entries if entry.standing == "tied"]:
        sentences.append(f"These rows cannot tell it from {list_some(tied, LISTED_WIDTH)}.")
    if untested := [entry.name for entry in group.entries if entry.standing == "unpaired"]:
        sentences.append(f"It could not be tested against {list_some(untested, LISTED_WIDTH)}.")
    return Recommendation(" ".join(sentences), group.winner.run)


def _an_estimator(study: EstimatorStudy) -> Recommendation:
    estimator = study.recommended
    if study.is_ranked and study.tied:
        reason = "Of those that choose k as well as any, its estimate lies nearest the truth."
    elif study.is_ranked:
        reason = "It chooses a better k than the others do."
    elif estimator.entry.optimistic:
        return Recommendation("Estimate with kfold instead. All of these score training rows, and so are optimistic.")
    elif estimator.is_default:
        reason = "Cross-validation is bestk's usual way, and these runs cannot show that another is better."
    else:
        reason = "It averages the most splits without scoring training rows."
    return Recommendation(f"Estimate with {estimator.name}. {reason}")


def _a_learner(by_loss: list[TableRanks]) -> Recommendation:
    found = by_loss[0]
    judged = f", by {next(iter(found.tables.values())).scale.name}" if by_loss[1:] else ""
    text = (
        f"On tables like these, start with {found.learners[0].name}. "
        f"It {standing_of_best(found)} over {len(found.tables)} tables{judged}"
    )
    if found.tied_with_best:
        text += f", though the tests cannot tell it from {list_some(found.tied_with_best, LISTED_WIDTH)}"
    return Recommendation(f"{text}.")


def _one_for_each(groups: list[Group], board: Leaderboard) -> Recommendation:
    """The latest problems are named."""
    named = groups[-LISTED_PROBLEMS:]
    choices = [f"{_choice(group, board)} for {_problem(group, groups)}" for group in named]
    if len(groups) > len(named):
        choices.append(f"for the other {len(groups) - len(named):,}, see their own tables")
    return Recommendation(f"These {len(groups):,} problems cannot be compared, so use {'; '.join(choices)}.")


def _choice(group: Group, board: Leaderboard) -> str:
    if study := board.only_estimators(group):
        return f"the estimator {study.recommended.name}"
    return group.winner.name if group.beats_baseline else "no model yet"


def _problem(group: Group, groups: list[Group]) -> str:
    namesakes = [other for other in groups if other.data == group.data]
    target = [group.target] if any(other.target != group.target for other in namesakes) else []
    loss = [f"by {group.scale.name}"] if any(other.loss != group.loss for other in namesakes) else []
    return ", ".join([group.data, *target, *loss])


def _about_rows(board: Leaderboard) -> str:
    (found,) = board.learning_curves
    curve = found.curves[0]
    is_of_winner = curve.entries[-1] is found.largest.entries[0]
    return f"{OUTLOOKS[curve.outlook]}{'' if is_of_winner else f', judging by {curve.name}'}."
