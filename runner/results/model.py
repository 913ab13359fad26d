"""The delivered model."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from learners.core.loss import CostLoss, DistanceLoss, LogLoss, Loss
from learners.core.predictor import Predictor
from learners.core.schema import Column, Schema


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    loss: Loss
    predictor: Predictor
    spelling: dict[str, Any] | None = None

    def predict(self, frame: Any) -> Any:
        x = np.column_stack(
            [
                frame[c.name].astype(str).map({v: i for i, v in enumerate(c.levels)}) if c.levels else frame[c.name]
                for c in self.schema.columns
            ]
        ).astype(float, order="C")
        decisions = self.loss.decide(self.predictor.predict(x))
        return decisions if self.schema.classes is None else np.array(self.schema.classes)[decisions]

    def save(self, folder: Path) -> None:
        from learners.store import save_predictor

        folder.mkdir(parents=True, exist_ok=True)
        costs = self.loss.costs.tolist() if isinstance(self.loss, CostLoss) else None
        stored = {"format": 1, **asdict(self.schema), "loss": self.loss.name, "costs": costs}
        (folder / "model.json").write_text(json.dumps(stored))
        save_predictor(self.predictor, folder)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        from learners.store import load_predictor

        stored = json.loads((folder / "model.json").read_text())
        columns = tuple(Column(c["name"], c["levels"] and tuple(c["levels"])) for c in stored["columns"])
        schema = Schema(columns, stored["target"], stored["classes"] and tuple(stored["classes"]))
        name, costs = stored["loss"], stored["costs"]
        loss = CostLoss(name, np.array(costs)) if costs else LogLoss() if name == "log" else DistanceLoss(name)
        return cls(schema, loss, load_predictor(folder, schema))
