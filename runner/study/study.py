"""A whole study: search, assess the choice, and say what was found."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learners.core.loss import Loss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from runner.common.progress import Progress
from runner.data.dataset import Dataset
from runner.execution.executor import Executor
from runner.execution.pools import Pools
from runner.execution.threads import InThisThread, Threads, meanwhile
from runner.study.assessment import baseline, real_error
from runner.study.assessment.nested import OuterFolds
from runner.study.assessment.real_error import Assessed
from runner.study.assessment.redraws import Redraws
from runner.study.assessment.side_scores import agreeing
from runner.study.assessment.true_error import true_errors
from runner.study.assessment.unseen import on_unseen_subjects, possible_subjects
from runner.study.delivery import Delivered, deliver, with_intervals
from runner.study.design import workload
from runner.study.design.assessments import NoAssessment
from runner.study.design.design import Plan
from runner.study.explanation.fields import RootSplits
from runner.study.explanation.permutation import explain
from runner.study.explanation.root import root_splits
from runner.study.fields import Diagnostics, Findings
from runner.study.findings import choice
from runner.study.findings.cautions import cautions
from runner.study.findings.diagnostics import diagnose, on_folds_of_many_rows
from runner.study.findings.goal import goal
from runner.study.findings.pairing import pairing
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tuner import Tuned, Tuner
from runner.study.seeds import Seeds


@dataclass(frozen=True, eq=False)
class Conclusion:
    findings: Findings
    predictor: Predictor
    loss: Loss  # by which the predictor decides
    out_of_sample: OutOfSample  # from the final set if there is one
    outer_folds: OuterFolds | None


def conduct(dataset: Dataset, plan: Plan, executor: Executor, n_jobs: int, progress: Progress) -> Conclusion:
    table, design = plan.sample.table, plan.design
    if isinstance(executor, Threads) and not workload.gains_from_threads(plan):
        n_jobs = 1
    if notice := workload.notice_of_long_work(plan, n_jobs):
        progress.note(notice)
    scale = baseline.best_constant(Sample.whole(table), plan.metric)
    seeds = Seeds(design.seed)
    tuner = Tuner(plan.candidates, plan.metric, plan.estimator, design.selection, seeds, scale, design.calibrate)

    open_pools = partial(Pools.open, executor, n_jobs=n_jobs, progress=progress)
    with open_pools(table) as pools:
        tuned = tuner.run(plan.sample, pools, keep=True)
        winner, redraws = tuned.winner, Redraws.of(tuner, tuned)
        if winner.fit_seconds < workload.SHORTEST_FIT_TO_ASK_IN_PARALLEL:
            pools, n_jobs = replace(pools, threads=InThisThread(table)), 1
        delivered, on_splits = deliver(tuner, tuned, pools)
        assessed = real_error.assess(plan, tuner, redraws, delivered, on_splits, pools)
        described = partial(_described, plan, delivered, assessed, _to_be_ranked(tuned, assessed.outputs, pools))
        with meanwhile(described, n_jobs) as description:
            explanation = explain(tuned, delivered, on_splits, pools)
            standing = baseline.compare(plan, tuner, tuned, assessed, pools)
            diagnostics, at_root = description()

    found = assessed.outputs if plan.final_set else on_splits
    model, unseen = with_intervals(delivered.predictor, assessed.outputs, table), None
    if standing.signal == "found" and not isinstance(plan.assessment, NoAssessment):
        for name, cells in possible_subjects(dataset, found, model).items():
            unseen = unseen or on_unseen_subjects(plan, tuner, name, cells, assessed.as_judged, open_pools)

    true = None if dataset.truth is None else true_errors(dataset.truth, tuned, delivered)
    curve = choice.points(winner.curve, None if true is None else true.curve)
    findings: Findings = {
        "loss": plan.metric.name,
        "goal": goal(delivered, table),
        "measure": winner.candidate.learner.measure.noun,
        "curve": curve,
        "chosen": {
            "learner": winner.candidate.name,
            "k": curve[winner.position]["k"],
            "apparent": float(winner.curve.apparent[winner.position]),
            "estimated": winner.estimated,
            "true": None if true is None else true.delivered,
        },
        "search": choice.search_entries(plan, tuned),
        "flat_region": choice.flat_region(winner.curve),
        "stability": choice.stability(redraws),
        "real_error": None if isinstance(plan.assessment, NoAssessment) else assessed.error,
        "unseen_subjects": unseen,
        "baseline": standing.baseline,
        "beats_baseline": standing.signal == "found",
        "signal": standing.signal,
        "rare_class": standing.rare_class,
        "resampling": {
            "description": plan.estimator.describe(plan.sample),
            "splits": winner.entrant.evaluation.n_splits,
            "optimistic": plan.estimator.is_optimistic,
        },
        "diagnostics": diagnostics,
        "explanation": explanation,
        "root_splits": at_root,
        "pairing": pairing(tuned, on_splits, dataset.summary["digest"]),
        "population": None if true is None else true.population,
        "fit_seconds": winner.fit_seconds,
        "warnings": [*cautions(tuned, assessed.judges), *standing.warnings],
    }
    return Conclusion(findings, model, delivered.loss, found, assessed.outer_folds)


def _to_be_ranked(tuned: Tuned, outputs: OutOfSample, pools: Pools) -> OutOfSample:
    has_pairs = len(outputs.rows) >= 2 * np.count_nonzero(np.bincount(outputs.splits))
    return outputs if has_pairs else on_folds_of_many_rows(tuned, pools) or outputs


def _described(
    plan: Plan, delivered: Delivered, assessed: Assessed, ranked: OutOfSample
) -> tuple[Diagnostics, RootSplits | None]:
    diagnostics = agreeing(diagnose(assessed.outputs, ranked, plan.sample.table), plan.metric.name, assessed)
    return diagnostics, root_splits(delivered.predictor, plan.sample)
