"""One sample of a cell: a default study of it, and the true error of the model that the study delivers."""

from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.calibration_cells import Cell
from benchmarks.calibration_signals import Draw, Signal
from learners.core.sample import Sample
from learners.core.schema import Column
from learners.core.table import Table, make_table
from learners.core.target import Amount, target_named
from runner.common.progress import Progress
from runner.config.call import plan_call
from runner.data.dataset import Dataset
from runner.data.summary import summarise
from runner.execution.threads import Threads
from runner.study.search.out_of_sample import OutOfSample
from runner.study.study import conduct

# New rows are drawn afresh for each sample. Their own luck can only lower the coverage that is measured.
FEWEST_NEW_ROWS, NEW_ROWS_PER_ROW = 8000, 12
ROWS_FOR_NOISE = 4_000_000


def measure(cell: Cell, seed: int) -> dict:
    sample, new = _drawn(cell.population, np.random.default_rng([seed, cell.population.rows]))
    table = _table(cell.population, sample)
    plan = replace(_design(cell.words), seed=seed).plan(table)
    conclusion = conduct(Dataset(table, summarise(table, cell.name)), plan, Threads(), 1, Progress())
    found, true, luck = conclusion.findings, _error(conclusion, plan.metric, _like(table, new)), 0.0
    if isinstance(table.schema.target, Amount) and sample.time is None:
        # A few wild rows decide a mean of squares. How wild each draw's were is known, so it is taken off.
        usual = _usual_noise(cell)
        true -= _noise(new, conclusion.loss) - usual
        luck = _noise(sample, conclusion.loss) - usual
    least = found["chosen"]["estimated"]
    return found["real_error"] | {"true": true, "luck": luck, "least": least, "found": found["beats_baseline"]}


@cache
def _design(words: str):
    return plan_call(words.split(), None, None, None).design


def _drawn(population, rng) -> tuple[Draw, Draw]:
    n_new = max(FEWEST_NEW_ROWS, NEW_ROWS_PER_ROW * population.rows)
    if isinstance(population, Signal):
        return population.with_new_rows(n_new, rng)
    return Draw(*population.draw(population.rows, rng)), Draw(*population.draw(n_new, rng))


def _table(population, draw: Draw) -> Table:
    width = draw.x.shape[1]
    columns = [Column(f"x{n}") for n in range(width)] if isinstance(population, Signal) else population.columns(width)
    table = make_table(draw.x, draw.y, columns, target_named("y", population.classes), draw.groups, draw.time)
    return replace(table, weights=draw.weights) if isinstance(population, Signal) else table


def _like(table: Table, draw: Draw) -> Table:
    """Every population's labels rise with their index."""
    labels = table.schema.target.labels
    y = np.argsort(labels).astype(np.int32)[draw.y] if labels else draw.y
    return Table(table.schema, draw.x, y, weights=draw.weights)


def _error(conclusion, metric, new: Table) -> float:
    rows = np.arange(new.n_rows)
    scored = OutOfSample.of(new, rows, conclusion.predictor.predict_inputs(new.inputs(rows)), conclusion.loss, metric)
    return float(np.average(scored.judged(new, metric).losses, weights=metric.weigh(Sample.whole(new)).weights))


def _noise(draw: Draw, loss) -> float:
    """The error of predicting the signal itself."""
    return float(np.average(loss.per_row(draw.signal[:, None], draw.y), weights=draw.weights))


@cache
def _usual_noise(cell: Cell) -> float:
    rng = np.random.default_rng(0)
    table = _table(cell.population, cell.population.draw(cell.population.rows, rng))
    loss = _design(cell.words).loss.for_table(table).loss
    return _noise(cell.population.draw(ROWS_FOR_NOISE, rng), loss)
