"""The files of a stored predictor."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from learners.core.errors import BestkError
from learners.core.predictor import Predictor
from learners.core.schema import Schema
from learners.store.own_code import own_source
from learners.store.packing import Packer, Unpacker

FORMAT = 1
DESCRIPTION = "predictor.json"
ARRAYS = "predictor.npz"
ESTIMATORS = "predictor.skops"


def save_predictor(predictor: Predictor, folder: Path) -> None:
    packer = Packer()
    content = {"predictor": packer.pack(predictor), "own_code": sorted(packer.own_classes), "library": None}
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / ARRAYS, **packer.arrays)
    if packer.estimators:
        from learners.store.library import save_estimators

        content["library"], types = save_estimators(packer.estimators, folder / ESTIMATORS)
        content["own_code"] = sorted(packer.own_classes | set(filter(own_source, types)))
    description = {"format": FORMAT, "sha256": _checksum(content, folder), **content}
    (folder / DESCRIPTION).write_text(json.dumps(description, separators=(",", ":")), encoding="utf-8")


def load_predictor(folder: Path, schema: Schema) -> Predictor:
    """The stored predictor, once its checksum and its own `check` have passed."""
    try:
        predictor = _read(folder)
        if not isinstance(predictor, Predictor):
            raise ValueError("it holds no predictor")
        predictor.check(schema)
    except BestkError:
        raise
    except Exception as error:
        # Files can be wrong in any way, and each reader has its own exceptions.
        raise BestkError(
            f"The model in {folder} is damaged ({error}). Restore it from a copy, or run the experiment again."
        ) from error
    return predictor


def own_code_files(folder: Path) -> list[Path]:
    """The user's own files and packages that a stored predictor needs wherever it is loaded."""
    names = json.loads((folder / DESCRIPTION).read_bytes())["own_code"]
    return sorted({source for source in map(own_source, names) if source})


def _read(folder: Path) -> Any:
    content = json.loads((folder / DESCRIPTION).read_bytes())
    stored_format, checksum = content.pop("format"), content.pop("sha256", None)
    if stored_format > FORMAT:
        raise BestkError(
            f"The model in {folder} has the newer format {stored_format}; this release reads format {FORMAT}. "
            "Upgrade bestk."
        )
    if checksum != _checksum(content, folder):
        raise ValueError("its files do not match their checksum")
    with np.load(folder / ARRAYS, allow_pickle=False) as archive:
        arrays = dict(archive)
    estimators = []
    if content["library"]:
        from learners.store.library import load_estimators

        estimators = load_estimators(folder / ESTIMATORS, content["library"])
    return Unpacker(arrays, estimators, folder).unpack(content["predictor"])


def _checksum(content: dict[str, Any], folder: Path) -> str:
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode())
    for name in (ARRAYS, ESTIMATORS) if content["library"] else (ARRAYS,):
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
