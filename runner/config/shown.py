"""`--cfg job`, `--cfg hydra` and `--cfg all`."""

from typing import Any

from learners.core.errors import BestkError, suggest
from runner.common.secrets import redact_arguments, redact_settings
from runner.config.compose import as_plain
from runner.config.overrides import Override
from runner.config.planner import Planner
from runner.config.validation import MissingValueError
from runner.config.yaml_files import write_yaml


def config_text(planner: Planner, overrides: list[Override], part: str, package: str | None) -> str:
    shown: Any = {}
    if part != "job":
        hydra = as_plain(planner.composer.hydra_settings(overrides))
        hydra["job"]["env_set"] = redact_arguments(hydra["job"]["env_set"])
        shown["hydra"] = hydra | {"mode": hydra["mode"] and hydra["mode"].name}
    if part != "hydra":
        try:
            shown |= planner.plan(overrides).config
        except MissingValueError:  # as for `data=file --cfg job`, typed to see which keys there are
            shown |= planner.composer.compose(overrides).settings
    shown = redact_settings(shown)
    for key in package.split(".") if package else ():
        if not isinstance(shown, dict) or key not in shown:
            raise BestkError(f"The config has no {package}. {suggest(key, shown if isinstance(shown, dict) else ())}")
        shown = shown[key]
    return write_yaml(shown)
