"""`--cfg job`, `--cfg hydra` and `--cfg all`."""

from typing import Any

from omegaconf import OmegaConf

from learners.core.errors import BestkError, suggest
from runner.config.build import without_passwords
from runner.config.overrides import Override
from runner.config.planner import Planner
from runner.config.schema import MissingValueError
from runner.config.yaml_files import write_yaml


def config_text(planner: Planner, overrides: list[Override], part: str, package: str | None) -> str:
    shown: Any = {}
    if part != "job":
        shown["hydra"] = OmegaConf.to_container(planner.composer.hydra_settings(overrides))
    if part != "hydra":
        try:
            shown |= planner.plan(overrides).config
        except MissingValueError:  # as for `data=file --cfg job`, typed to see which keys there are
            shown |= planner.composer.compose(overrides).settings
    for key in package.split(".") if package else ():
        if not isinstance(shown, dict) or key not in shown:
            raise BestkError(f"The config has no {package}. {suggest(key, shown if isinstance(shown, dict) else ())}")
        shown = shown[key]
    return write_yaml(without_passwords(shown))
