"""The files of a stored model: one description, whose checksum covers them all, and what it refers to."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from learners.core.errors import BestkError
from learners.core.predictor import Predictor
from learners.core.schema import Schema
from learners.store.library import load_estimators, save_estimators
from learners.store.own_code import own_source
from learners.store.packing import Packer, Unpacker

FORMAT = 2
DESCRIPTION = "model.json"
ARRAYS = "predictor.npz"
ESTIMATORS = "predictor.skops"
# Format 1 kept the predictor's entries in a description of their own, with a checksum of its own.
FORMAT_1_PREDICTOR = "predictor.json"


def save_predictor(predictor: Predictor, folder: Path, about: Mapping[str, Any] | None = None) -> None:
    """`about` adds entries to the description, such as the model's columns."""
    packer = Packer()
    content = {**(about or {}), "predictor": packer.pack(predictor), "library": None}
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / ARRAYS, **packer.arrays)
    types: list[str] = []
    if packer.estimators:
        content["library"], types = save_estimators(packer.estimators, folder / ESTIMATORS)
    content["own_code"] = sorted(packer.own_classes | set(filter(own_source, types)))
    description = {"format": FORMAT, "sha256": _checksum(content, folder), **content}
    (folder / DESCRIPTION).write_text(json.dumps(description, separators=(",", ":")), encoding="utf-8")


def load_predictor(folder: Path, schema: Schema) -> Predictor:
    with reporting_damage(folder):
        return described_predictor(read_description(folder), folder, schema, received=folder)


def read_description(folder: Path) -> dict[str, Any]:
    """Its entries, once the checksum has passed."""
    content: dict[str, Any] = {}
    for path in (folder / DESCRIPTION, folder / FORMAT_1_PREDICTOR):
        if "predictor" not in content and path.exists():
            content |= _checked(path)
    if "predictor" not in content:
        raise ValueError("its description is missing")
    return content


def described_predictor(description: Mapping[str, Any], folder: Path, schema: Schema, received: Path) -> Predictor:
    """The predictor, once its own `check` has passed. No code in the folder `received` is trusted."""
    with np.load(folder / ARRAYS, allow_pickle=False) as archive:
        arrays = dict(archive)
    library = description["library"]
    estimators = load_estimators(folder / ESTIMATORS, library, received) if library else []
    predictor = Unpacker(arrays, estimators, received).unpack(description["predictor"])
    if not isinstance(predictor, Predictor):
        raise ValueError("it holds no predictor")
    predictor.check(schema)
    return predictor


def own_code_files(folder: Path) -> list[Path]:
    """The user's own files and packages that a stored predictor needs wherever it is loaded."""
    return sorted({source for source in map(own_source, read_description(folder)["own_code"]) if source})


@contextlib.contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    """Files can be wrong in any way, and each reader has its own exceptions."""
    try:
        yield
    except BestkError:
        raise
    except Exception as error:
        raise BestkError(
            f"The model in {folder} is damaged ({error}). Restore it from a copy, or run the experiment again."
        ) from error


def _checked(path: Path) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(path.read_bytes())
    stored_format, checksum = content.pop("format"), content.pop("sha256", None)
    if stored_format > FORMAT:
        raise BestkError(
            f"The model in {path.parent} has the newer format {stored_format}; this release reads up to {FORMAT}. "
            "Upgrade bestk."
        )
    if checksum != _checksum(content, path.parent):
        raise ValueError(f"its files do not match the checksum in {path.name}")
    return content


def _checksum(content: dict[str, Any], folder: Path) -> str:
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode())
    for entry, name in {"predictor": ARRAYS, "library": ESTIMATORS}.items():
        if content.get(entry):
            with (folder / name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
