"""Borrowing Hydra from an app that calls us. Its state is one for the process, so each part is put back as it was."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime
from hydra.version import VersionBase
from omegaconf import DictConfig

from runner.config.hydra_files import IN_USE, BestkFolder, BestkSearchPath

# Hydra 1.3 behaves as 1.1 unless it is told otherwise, and later ones warn if they are told anything.
BEHAVIOUR: dict[str, Any] = {"version_base": "1.3"} if hydra.__version__.startswith("1.3.") else {}
_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def initialised(folders: tuple[Path, ...], root: str) -> Iterator[None]:
    """`hydra.compose` reads these folders, and none of the other app's configs."""
    with _ONE_AT_A_TIME:
        for plugin in (BestkFolder, BestkSearchPath):
            Plugins.instance().register(plugin)
        store, version = ConfigStore.instance(), VersionBase.instance()
        hydras_own = {name: node for name, node in store.repo.items() if name == "hydra" or name.startswith("_")}
        before = IN_USE.set((folders, root))
        try:
            with (
                _replaced(store, "repo", hydras_own),
                _replaced(version, "version_base", version.version_base),
                _replaced(GlobalHydra.instance(), "hydra", None),
            ):
                hydra.initialize(config_path=None, job_name=JobRuntime.instance().get("name"), **BEHAVIOUR)
                yield
        finally:
            IN_USE.reset(before)


@contextmanager
def interpolating(config: DictConfig) -> Iterator[None]:
    """${hydra:...} reads this config."""
    with _ONE_AT_A_TIME, _replaced(HydraConfig.instance(), "cfg", config):
        yield


@contextmanager
def _replaced(holder: object, attribute: str, value: object) -> Iterator[None]:
    before = getattr(holder, attribute)
    setattr(holder, attribute, value)
    try:
        yield
    finally:
        setattr(holder, attribute, before)
