"""Studies of tables made in tests, and a learner that notes what it was shown."""

import pickle
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from learners.core.contract import Family, Learner, Measure, SeparateModels
from learners.core.predictor import Predictor
from learners.majority import Constant
from learners.tree.learner import Tree
from runner.common.progress import Progress
from runner.data.dataset import Dataset
from runner.data.summary import summarise
from runner.execution.executor import Executor
from runner.execution.threads import Threads
from runner.study.design.design import Design
from runner.study.search.candidates import Candidate
from runner.study.study import conduct
from tests.tables import table_of


def design_of(*learners, **design):
    return Design(tuple(Candidate(learner, type(learner).__name__) for learner in learners), **design)


def outcome_of(table, learner=None, *, n_jobs=1, executor=None, progress=None, **design):
    dataset = Dataset(table, summarise(table, "test"))
    plan = design_of(*(learner if isinstance(learner, list) else [learner or Tree()]), **design).plan(table)
    return conduct(dataset, plan, executor or Threads(), n_jobs, progress or Progress())


def study(table, learner=None, **options):
    """The findings, less the one that a clock decides."""
    findings = outcome_of(table, learner, **options).findings
    return {key: value for key, value in findings.items() if key != "fit_seconds"}


def noise_table(rows=100, columns=5, seed=0, **roles):
    rng = np.random.default_rng(seed)
    return table_of(rng.normal(size=(rows, columns)), rng.permutation(rows) % 2, **roles)


def k_values(*values):
    return Family(values=values)


@dataclass(frozen=True)
class Elsewhere(Executor):
    """Pickles jobs and answers as a cluster would, and works through the jobs backwards."""

    sent: list = field(default_factory=list)

    @contextmanager
    def open(self, table, n_jobs):
        self.sent.append(pickle.dumps(table))
        yield self

    def map(self, work, sent):
        table, messages = pickle.loads(self.sent[0]), [pickle.dumps((work, job)) for job in sent]
        self.sent.extend(messages)
        answers = [pickle.dumps(work(table, job)) for work, job in map(pickle.loads, reversed(messages))]
        return map(pickle.loads, reversed(answers))


@dataclass(frozen=True, kw_only=True)
class Witness(Learner):
    """The majority rule at k = 1 and 2. `seen` gets (training rows, scored rows) for each model that is scored."""

    seen: list = field(default_factory=list)
    trained: list = field(default_factory=list)
    fit_seconds: float = 1e-4
    is_quick: bool = True

    @property
    def families(self):
        return {"copies": Measure("copies")}

    def fit(self, sample, loss, grid, rng):
        self.trained.append(sample.rows)
        model = _Watched(Constant.of(sample, loss), sample.rows, self.seen)
        return SeparateModels(grid or self.grid_of([1, 2]), [model, model], sample.table.schema.n_outputs)

    def seconds(self, sample):
        return self.fit_seconds


@dataclass(frozen=True)
class _Watched(Predictor):
    """The table's first column must hold the row numbers."""

    model: Constant
    rows: np.ndarray
    seen: list

    def predict(self, x):
        self.seen.append((self.rows, x[:, 0].astype(int)))
        return self.model.predict(x)

    def importances(self, schema):
        """It uses no column, so no explanation swaps the row numbers about."""
        return np.zeros(len(schema.names))

    def check(self, schema):
        self.model.check(schema)
