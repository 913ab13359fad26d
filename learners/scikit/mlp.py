"""A neural network with one hidden layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge

from learners.core.arrays import Floats
from learners.core.contract import Grid, Measure, ModelPath
from learners.core.sample import Sample
from learners.core.target import Amount
from learners.fitting.encoding import encoded_width
from learners.fitting.ranges import extended
from learners.scikit.adapter import LibrarySample, Refitted

# Up to this many rows in the table, whole-sample steps converge far sooner than small batches.
SMALL_TABLE = 5000
BATCH_ROWS = 256
BATCHES_PER_ITERATION = 25


@dataclass(frozen=True, kw_only=True)
class Mlp(Refitted):
    activation: Literal["tanh", "relu", "logistic"] = "tanh"
    weight_decay: Annotated[float, Ge(0)] = 1.0
    iterations: Annotated[int, Ge(1)] = 150

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"hidden_units": Measure("hidden units", most=100_000)}

    @property
    def default_k(self) -> Sequence[float]:
        return (1, 2, 4, 8, 16, 32, 64)

    def estimator_at(self, k: float, training: LibrarySample, seed: int) -> Any:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        sample = training.sample
        network = MLPRegressor if isinstance(sample.table.schema.target, Amount) else MLPClassifier
        shape = {"hidden_layer_sizes": (int(k),), "activation": self.activation, "random_state": seed}
        if sample.table.n_rows <= SMALL_TABLE:
            return network(solver="lbfgs", alpha=self.weight_decay, max_iter=self.iterations, **shape)
        # The library charges the penalty to every batch, so each gets only its share.
        batch_rows = min(BATCH_ROWS, sample.size)
        decay = self.weight_decay * batch_rows / sample.size
        return network(
            alpha=decay, batch_size=batch_rows, learning_rate_init=0.01, max_iter=self._epochs(sample), **shape
        )

    def seconds(self, sample: Sample) -> float:
        schema, units = sample.table.schema, sum(self.family.values or self.default_k)
        per_row = units * (1.2e-8 + 2e-10 * (encoded_width(schema) + schema.n_outputs)) + self.n_fits * 1e-6
        return self._epochs(sample) * sample.size * per_row

    def wider(self, grid: Grid, end: Literal["simplest", "most_complex"], sample: Sample) -> Grid | None:
        return extended(self, grid, (128, 256)) if end == "most_complex" else None

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        """The number of weights."""
        schema = sample.table.schema
        return path.grid.k * (encoded_width(schema) + 1 + schema.n_outputs) + schema.n_outputs

    def _epochs(self, sample: Sample) -> int:
        return min(self.iterations, max(5, self.iterations * BATCHES_PER_ITERATION * BATCH_ROWS // sample.size))
