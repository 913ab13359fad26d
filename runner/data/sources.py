"""The `data` options that read a table: a file, a DataFrame, or one that is built in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from learners.core.errors import BestkError, suggest
from learners.core.schema import Column
from learners.core.table import make_table
from runner.data.dataset import Dataset, DataSource
from runner.data.summary import summarise


@dataclass(frozen=True, kw_only=True)
class Options(DataSource):
    target: str | None = None
    task: Literal["auto", "classification", "regression"] = "auto"
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    duplicates: Literal["auto", "together", "independent"] = "auto"

    def _dataset(self, frame: Any, name: str, source: str | None = None) -> Dataset:
        import pandas as pd

        if self.target not in frame.columns:
            raise BestkError(f"Set data.target to a column. {suggest(self.target or '', map(str, frame.columns))}")
        cells, columns = [], []
        for column in frame.columns.drop([self.target, *self.ignore]):
            if pd.api.types.is_numeric_dtype(frame[column]):
                cells.append(frame[column].to_numpy(float))
                columns.append(Column(str(column)))
            else:
                codes, levels = pd.factorize(frame[column])
                cells.append(np.where(codes < 0, np.nan, codes))
                columns.append(Column(str(column), tuple(map(str, levels))))
        target = frame[self.target]
        y, labels = pd.factorize(target)
        classes = labels.tolist()
        if pd.api.types.is_numeric_dtype(target) and len(classes) > 12:
            y, classes = target.to_numpy(float), None
        table = make_table(np.column_stack(cells), y, columns, str(self.target), classes)
        return Dataset(table, summarise(table, name, source=source))


@dataclass(frozen=True, kw_only=True)
class File(Options):
    path: str

    def load(self, seed: int) -> Dataset:
        import pandas as pd

        path = Path(self.path).resolve()
        return self._dataset(pd.read_csv(path), path.name, str(path))


@dataclass(frozen=True, eq=False)
class Frame(Options):
    frame: Any

    def load(self, seed: int) -> Dataset:
        return self._dataset(self.frame, "DataFrame")


@dataclass(frozen=True, kw_only=True)
class BuiltIn(Options):
    name: Literal["iris", "wine", "breast_cancer", "digits", "diabetes"]

    def load(self, seed: int) -> Dataset:
        from sklearn import datasets

        frame = getattr(datasets, f"load_{self.name}")(as_frame=True).frame
        return self._dataset(frame.rename(columns={"target": self.target}), self.name)
