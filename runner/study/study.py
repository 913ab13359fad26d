"""A whole study: the curve, the choice, and an honest error for the model delivered."""

from dataclasses import dataclass

from learners.core.loss import Loss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.majority import Majority
from runner.data.dataset import Dataset
from runner.execution.executor import Executor
from runner.execution.threads import Threads
from runner.progress import Progress
from runner.results.record import Findings, Stability
from runner.study import findings, real_error, workload
from runner.study.assessment import Automatic, Nested, NoAssessment
from runner.study.balance import rebalanced
from runner.study.cautions import cautions, unjudged_classes
from runner.study.design import Design
from runner.study.diagnostics import diagnose
from runner.study.redraws import Redraws
from runner.study.seeds import Purpose, Seeds
from runner.study.sweep import Bench, HeldOut, NothingFittedError
from runner.study.tuning import Tuned, Tuning, mean_losses


@dataclass(frozen=True, eq=False)
class Outcome:
    findings: Findings
    predictor: Predictor
    loss: Loss


def conduct(dataset: Dataset, design: Design, executor: Executor, n_jobs: int, progress: Progress) -> Outcome:
    table = dataset.table
    design.check(table)
    sample, final_set = design.parts(table)
    loss, estimator = rebalanced(design.loss.for_table(table), sample), design.estimator_for(table)
    baseline = baseline_of(Sample.whole(table), loss)
    tuning = Tuning(design.learner, loss, estimator, design.selection, Seeds(design.seed), baseline)
    if isinstance(executor, Threads) and design.learner.seconds(sample) < workload.SHORTEST_PARALLEL_FIT:
        n_jobs = 1
    if estimator.option != design.estimator.option:
        progress.note(
            f"data.time selects estimator={estimator.option} in place of {design.estimator.option}, which would "
            "train on the future."
        )
    if notice := workload.notice_of_long_work(design, sample, n_jobs):
        progress.note(notice)

    with executor.open(table, n_jobs) as workers:
        bench = Bench(workers, progress, n_jobs)
        tuned = tuning.run(sample, bench, keep=True)
        predictor, held_out = tuned.path.at(tuned.position), tuned.swept.held_out(tuned.position)
        pairing, redraws = findings.pairing(tuned, held_out, dataset.summary["digest"]), Redraws.of(tuning, tuned)
        if final_set is None:
            judged = _assess(design, tuning, tuned, redraws, held_out, bench)
        else:
            held_out = HeldOut(final_set.rows, predictor.predict(table.x[final_set.rows]))
            judged = real_error.on_final_set(tuning, held_out, final_set)

    # Where only some rows judge the model, as the latest do, it must beat the baseline of those rows too.
    bar = baseline if judged.rows.all() else min(baseline, baseline_of(Sample.whole(table).where(judged.rows), loss))
    warnings = list(cautions(tuning, tuned, sample))
    if bar <= judged.error["high"] < baseline:
        warnings.append(
            f"On the rows that judged the model, one constant answer has an error of {bar:.3g}, against "
            f"{baseline:.3g} on all rows. The model cannot be told from that."
        )
    if loss.name == "balanced":
        warnings.extend(unjudged_classes(table, judged.rows))
    curve = findings.points(tuned.curve, None if dataset.truth is None else dataset.truth.errors(tuned.path, loss))
    found: Findings = {
        "loss": loss.name,
        "measure": design.learner.measure.noun,
        "curve": curve,
        "chosen": {
            "k": curve[tuned.position]["k"],
            "apparent": float(tuned.curve.apparent[tuned.position]),
            "estimated": float(tuned.curve.estimated[tuned.position]),
            "true": curve[tuned.position]["true"],
        },
        "flat_region": findings.flat_region(tuned.curve),
        "stability": _stability(redraws),
        "real_error": None if isinstance(design.assessment, NoAssessment) else judged.error,
        "baseline": baseline,
        "beats_baseline": judged.error["high"] < bar,
        "resampling": {
            "description": estimator.describe(sample),
            "splits": tuned.swept.n_splits,
            "optimistic": estimator.is_optimistic,
        },
        "diagnostics": diagnose(held_out, table, loss),
        "pairing": pairing,
        "population": None if dataset.truth is None else dataset.truth.summary(loss, tuned.path),
        "fit_seconds": tuned.fit_seconds,
        "warnings": warnings,
    }
    return Outcome(found, predictor, loss)


def baseline_of(sample: Sample, loss: Loss) -> float:
    """The error of the best constant answer."""
    loss = rebalanced(loss, sample)
    path = Majority().fit(sample, loss, None, Seeds(0).rng(Purpose.FULL_FIT))
    return float(mean_losses(path, sample, loss)[0])


def _assess(
    design: Design, tuning: Tuning, tuned: Tuned, redraws: Redraws, held_out: HeldOut, bench: Bench
) -> real_error.Judged:
    assessment = workload.assessment_for(design, tuned.swept.sweep.sample)
    if isinstance(assessment, NoAssessment):
        return real_error.roughly(tuning, tuned, redraws, held_out)
    if isinstance(assessment, Nested):
        try:
            return real_error.by_nesting(tuning, tuned, redraws, assessment, bench)
        except NothingFittedError:
            # Parts of parts may be too small to fit; `auto` then has another way.
            if not isinstance(design.assessment, Automatic):
                raise
    return real_error.by_bias_correction(tuning, tuned, redraws, bench)


def _stability(redraws: Redraws) -> Stability | None:
    """None where nothing is chosen, or where the rule does not read the estimated error."""
    curve = redraws.tuned.curve
    if curve.bound is not None or curve.fitted.sum() == 1:
        return None
    stability = redraws.stability()
    stability["low"], stability["high"] = findings.plain_k(stability["low"]), findings.plain_k(stability["high"])
    return stability
