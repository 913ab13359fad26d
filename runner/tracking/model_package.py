"""A run's model as an MLflow pyfunc.

bestk is not on PyPI, so the package carries its code and requires only libraries.
"""

import contextlib
import functools
import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import mlflow.pyfunc
from mlflow.models import Model

from learners.store.folder import own_code_files, read_description
from learners.store.own_code import packages_named
from runner.results.folder import model_bytes
from runner.results.layout import MODEL_FOLDER
from runner.results.model_entries import read_entries
from runner.tracking import bestk_pyfunc
from runner.tracking.processes import CODE_ROOT
from runner.tracking.signature import example_of, signature_of

DATA_FOLDER = f"data/{MODEL_FOLDER}"  # where MLflow puts a `data_path` of that name
CARRIED_PACKAGES = ("learners", "runner")


def write_package(package: Path, folder: Path, run_id: str, model_id: str, config: Mapping[str, Any]) -> None:
    """`DATA_FOLDER` is left empty. The model may be large, so it is uploaded to there from the run folder."""
    with tempfile.TemporaryDirectory(prefix="bestk-") as scratch:
        code, data = Path(scratch, "code"), Path(scratch, MODEL_FOLDER)
        data.mkdir()
        for source in [Path(bestk_pyfunc.__file__), *own_code_files(folder / MODEL_FOLDER)]:
            _copy_sources(source, code)
        (code / bestk_pyfunc.CODE_ARCHIVE).write_bytes(_code_archive())
        schema = read_entries(read_description(folder / MODEL_FOLDER))[0]
        mlflow.pyfunc.save_model(
            str(package),
            loader_module=Path(bestk_pyfunc.__file__).stem,
            data_path=str(data),
            code_paths=[str(path) for path in code.iterdir()],
            pip_requirements=_requirements(frozenset(packages_named(config.get("learner")))),  # inferring takes seconds
            mlflow_model=Model(MODEL_FOLDER, run_id, model_id=model_id, model_size_bytes=model_bytes(folder)),
            signature=signature_of(schema),
            input_example=example_of(schema),
        )


@functools.cache
def warm_up() -> None:
    """The first package is slow to write, since MLflow surveys all that is installed. Do that while the study runs."""
    with contextlib.suppress(OSError, ImportError), tempfile.TemporaryDirectory(prefix="bestk-") as scratch:
        mlflow.pyfunc.save_model(scratch, loader_module="none", pip_requirements=[])
        _requirements(frozenset())
        _code_archive()


def _copy_sources(source: Path, destination: Path) -> None:
    """Python files only: a user's package may hold data too."""
    for file in source.rglob("*.py") if source.is_dir() else [source]:
        copy = destination / file.relative_to(source.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


@functools.cache
def _requirements(packages: frozenset[str]) -> list[str]:
    """bestk's own, and the distributions behind `packages`. Looking those up is slow, and scikit-learn needs none."""
    names = [re.split(r"[^\w.-]", line)[0] for line in metadata.requires("bestk") or [] if "extra ==" not in line]
    names += [name for package in packages - {"sklearn"} for name in metadata.packages_distributions().get(package, [])]
    return [f"{name}=={metadata.version(name).partition('+')[0]}" for name in sorted(set(names))]  # PyPI has no +local


@functools.cache
def _code_archive() -> bytes:
    """One file to store or upload with each run, where the sources are over a hundred."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        sources = [source for package in CARRIED_PACKAGES for source in (CODE_ROOT / package).rglob("*.py")]
        for source in sorted([*sources, CODE_ROOT / "bestk.py"]):  # a user's own learner imports bestk
            archive.write(source, source.relative_to(CODE_ROOT))
    return buffer.getvalue()
