"""The files that make a run's model an MLflow pyfunc, in MLflow's documented layout.

They are written directly because `log_model` takes seconds to import and to infer requirements, and copies the
user's uv project into the model. bestk is not on PyPI, so the package carries its code and requires only libraries.
There is no signature: MLflow would refuse whole numbers in a float column, and the model checks its input itself.
"""

import functools
import io
import platform
import re
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from learners.store.folder import own_code_files
from runner.results.folder import MODEL_FOLDER
from runner.results.record import Record
from runner.tracking import bestk_pyfunc
from runner.tracking.processes import CODE_ROOT

DATA_FOLDER = "data"
CODE_FOLDER = "code"
CARRIED_PACKAGES = ("learners", "runner")


def write_package(package: Path, folder: Path, record: Record, config: Mapping[str, Any]) -> None:
    """All but `DATA_FOLDER`, which is the run's model folder as it is."""
    loader = Path(bestk_pyfunc.__file__)
    (package / CODE_FOLDER).mkdir(parents=True)
    shutil.copyfile(loader, package / CODE_FOLDER / loader.name)
    (package / CODE_FOLDER / bestk_pyfunc.CODE_ARCHIVE).write_bytes(_code_archive())
    for source in own_code_files(folder / MODEL_FOLDER):
        _copy_sources(source, package / CODE_FOLDER)
    flavor = {
        "loader_module": loader.stem,
        "code": CODE_FOLDER,
        "data": DATA_FOLDER,
        "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
        "python_version": platform.python_version(),
    }
    description = {
        "artifact_path": MODEL_FOLDER,
        "flavors": {"python_function": flavor},
        "mlflow_version": _version("mlflow"),
        "model_size_bytes": record["model_bytes"],
        "model_uuid": record["mlflow_run_id"],
        "run_id": record["mlflow_run_id"],
    }
    environment = _environment_files(frozenset(_modules_named(config.get("learner"))))
    for name, text in ({"MLmodel": yaml.safe_dump(description)} | environment).items():
        (package / name).write_text(text, encoding="utf-8")


def _copy_sources(source: Path, destination: Path) -> None:
    """Python files only: a user's package may hold data too."""
    for file in source.rglob("*.py") if source.is_dir() else [source]:
        copy = destination / file.relative_to(source.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _modules_named(config: object) -> Iterator[str]:
    """Those, such as lightgbm, that a learner's config builds on and bestk does not bring."""
    if isinstance(config, dict):
        module = str(config.get("_target_", "")).partition(".")[0]
        if module not in ("", "bestk", "sklearn", *CARRIED_PACKAGES):
            yield module
        config = list(config.values())
    if isinstance(config, list):
        for part in config:
            yield from _modules_named(part)


@functools.cache
def _environment_files(modules: frozenset[str]) -> dict[str, str]:
    python = platform.python_version()
    names = [re.split(r"[^\w.-]", line)[0] for line in metadata.requires("bestk") or [] if "extra ==" not in line]
    names += [name for module in modules for name in metadata.packages_distributions().get(module, [])]
    pinned = [f"{name}=={_version(name)}" for name in sorted(set(names))]
    virtualenv = {"python": python, "build_dependencies": ["pip"], "dependencies": ["-r requirements.txt"]}
    conda = {"name": "bestk", "channels": ["conda-forge"], "dependencies": [f"python={python}", "pip", {"pip": pinned}]}
    return {
        "requirements.txt": "\n".join(pinned) + "\n",
        "python_env.yaml": yaml.safe_dump(virtualenv),
        "conda.yaml": yaml.safe_dump(conda),
    }


@functools.cache
def _version(name: str) -> str:
    return metadata.version(name).partition("+")[0]  # PyPI has no local versions


@functools.cache
def _code_archive() -> bytes:
    """One file to store or upload with each run, where the sources are over a hundred."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        sources = [source for package in CARRIED_PACKAGES for source in (CODE_ROOT / package).rglob("*.py")]
        for source in sorted([*sources, CODE_ROOT / "bestk.py"]):  # a user's own learner imports bestk
            archive.write(source, source.relative_to(CODE_ROOT))
    return buffer.getvalue()
