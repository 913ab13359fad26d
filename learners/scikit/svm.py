"""Support vector machines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt

from learners.core.contract import Grid, Measure
from learners.core.errors import BestkError
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.target import Amount
from learners.fitting.encoding import encoded_width
from learners.fitting.ranges import extended
from learners.scikit.adapter import LibrarySample, Refitted

# The solver can crawl for hours at a high C on noisy rows; by this many steps the model has all but settled.
STEPS_PER_ROW = 200
MOST_CLASSES = 500


@dataclass(frozen=True, kw_only=True)
class Svm(Refitted):
    kernel: Literal["rbf", "linear", "poly"] = "rbf"
    gamma: Annotated[float, Gt(0)] | None = None
    degree: Annotated[int, Ge(1)] = 3
    epsilon: Annotated[float, Ge(0)] = 0.1

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"c": Measure("C", whole=False, least=1e-12, most=1e12)}

    @property
    def default_k(self) -> Sequence[float]:
        return (0.03, 0.1, 0.3, 1, 3, 10, 30, 100)

    def training(self, sample: Sample, loss: Loss) -> LibrarySample:
        if (n_classes := sample.table.schema.n_outputs) > MOST_CLASSES:
            raise BestkError(
                f"learner=svm fits a machine for each pair of classes, and serves up to {MOST_CLASSES} classes; "
                f"there are {n_classes:,}. Use learner=lda, knn or mlp."
            )
        return super().training(sample, loss)

    def estimator_at(self, k: float, training: LibrarySample, seed: int) -> Any:
        from sklearn.svm import SVC, SVR

        sample = training.sample
        settings = {"kernel": self.kernel, "gamma": self.gamma or "scale", "degree": self.degree, "coef0": 1.0}
        settings |= {"C": float(k), "max_iter": min(STEPS_PER_ROW * (sample.size + 500), 2**31 - 1)}
        if isinstance(sample.table.schema.target, Amount):
            return SVR(epsilon=self.epsilon, **settings)
        # Unweighted, the margin can ignore a rare class, and calibration would have no scores to work from.
        class_weight = None if training.loss.name == "zero_one" else "balanced"
        return SVC(class_weight=class_weight, decision_function_shape="ovo", random_state=seed, **settings)

    def seconds(self, sample: Sample) -> float:
        schema = sample.table.schema
        effort = (3 if isinstance(schema.target, Amount) else 1) * (3 if self.kernel == "linear" else 1)
        by_rows = effort * sample.size**2 * (2.5e-8 + 3e-10 * encoded_width(schema))
        return self.n_fits * (2.5e-3 + by_rows + 1.5e-5 * schema.n_outputs**2)

    def wider(self, grid: Grid, end: Literal["simplest", "most_complex"], sample: Sample) -> Grid | None:
        return extended(self, grid, (0.001, 0.003, 0.01) if end == "simplest" else (300, 1000, 3000, 10_000))
