"""The small tables that come with scikit-learn, read from its files: its loaders take 0.7 s to import."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa

from runner.data.arrow import from_numpy, text_array
from runner.data.raw_table import Header, RawTable, numbered

_TUMOUR_TRAITS = (
    "radius texture perimeter area smoothness compactness concavity concave_points symmetry fractal_dimension"
)
_WINE_TRAITS = (
    "alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids nonflavanoid_phenols proanthocyanins "
    "color_intensity hue od280_od315 proline"
)
COLUMNS = {
    "iris": ["sepal_length", "sepal_width", "petal_length", "petal_width", "species"],
    "wine": [*_WINE_TRAITS.split(), "cultivar"],
    "breast_cancer": [
        *(form.format(trait) for form in ("mean_{}", "{}_error", "worst_{}") for trait in _TUMOUR_TRAITS.split()),
        "diagnosis",
    ],
    "digits": [*(f"pixel_{row}_{column}" for row in range(8) for column in range(8)), "digit"],
    "diabetes": ["age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6", "progression"],
}


def read_built_in(name: str) -> RawTable:
    spec = find_spec("sklearn")
    assert spec is not None and spec.origin is not None
    folder = Path(spec.origin).parent / "datasets" / "data"
    labels = None
    if name == "diabetes":
        rows = np.column_stack([np.loadtxt(folder / f"diabetes_{part}.csv.gz") for part in ("data_raw", "target")])
    elif name == "digits":
        rows = np.loadtxt(folder / "digits.csv.gz", delimiter=",")
    else:
        # The first line holds the numbers of rows and columns, then the names of the classes.
        first, *lines = (folder / f"{'wine_data' if name == 'wine' else name}.csv").read_text("ascii").splitlines()
        rows, labels = np.loadtxt(lines, delimiter=","), first.split(",")[2:]
    columns = [from_numpy(values) for values in rows.T]
    if labels:
        columns[-1] = text_array([labels[int(code)] for code in rows[:, -1]])
    else:
        columns[-1] = columns[-1].cast(pa.int64())
    header = Header.of(COLUMNS[name])
    return RawTable(header, dict(zip(header.names, columns, strict=True)), numbered(len(rows)), is_typed=True)
