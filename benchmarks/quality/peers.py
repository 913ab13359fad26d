"""The errors of rpart and of Weka's J48 on given folds. They need Debian's r-cran-rpart, weka and default-jdk."""

import hashlib
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.quality.tables import read

PEERS = ("rpart, minimum", "rpart, one SE", "J48")
RPART = ["Rscript", Path(__file__).with_name("rpart.R")]
J48 = ["java", "-cp", "/usr/share/java/weka.jar", Path(__file__).with_name("J48Errors.java")]


def peer_errors(table: Path, folds: np.ndarray, cache: Path) -> list[float]:
    """Percent wrong, for each of PEERS."""
    return remembered(cache, table, folds.tobytes(), lambda: [100 * n / folds.size for n in _count_wrong(table, folds)])


def remembered(cache: Path, table: Path, question: bytes, answer: Callable[[], list]) -> list:
    """Peers are slow, so each answer is kept in the folder `cache`."""
    kept = cache / f"{table.stem}-{hashlib.sha256(table.read_bytes() + question).hexdigest()[:12]}.json"
    if not kept.exists():
        cache.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(answer()))
    return json.loads(kept.read_text())


def _count_wrong(table: Path, folds: np.ndarray) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        arff, fold_file = Path(folder, "table.arff"), Path(folder, "folds.txt")
        arff.write_text(_as_arff(read(table)))
        np.savetxt(fold_file, folds, "%d")
        commands = [*RPART, table, fold_file], [*J48, arff, fold_file]
        return [int(count) for command in commands for count in subprocess.check_output(command).split()]


def _as_arff(frame: pd.DataFrame) -> str:
    """Levels are written as codes, which need no quoting."""
    frame, lines = frame.copy(), ["@relation table"]
    for index, name in enumerate(frame):
        kind = "numeric"
        if name == frame.columns[-1] or not pd.api.types.is_numeric_dtype(frame[name]):
            codes, levels = pd.factorize(frame[name], sort=True)
            frame[name] = np.where(codes < 0, "?", codes.astype(str))
            kind = f"{{{','.join(map(str, range(len(levels))))}}}"
        lines.append(f"@attribute column{index} {kind}")
    return "\n".join([*lines, "@data", frame.to_csv(header=False, index=False, na_rep="?")])
