"""The job of a run folder, which may have come from anyone. Its config is data: nothing in it is interpolated."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from learners.store.trust import TRUST_VARIABLE, require_trusted
from runner.common.failures import hiding_secrets
from runner.common.secrets import HIDDEN, secrets_in
from runner.config import given_estimator
from runner.config.build import BASES, build_job
from runner.config.catalogue import built_in_classes
from runner.config.options import OPTION, TARGET, folds_give_way_to_time
from runner.config.overrides import Override
from runner.config.quoting import unquoted
from runner.config.schema import Builder
from runner.config.yaml_files import read_yaml
from runner.job import Job
from runner.results.layout import CONFIG_FILE

# The same numbers come from any workers, and the stored cluster or server may be gone.
HERE = {"executor": "threads", "tracking": "none", "n_jobs": None}
PUBLIC_LEARNER = "bestk.ScikitLearn"


def stored_job(folder: Path, record_format: int, secrets: Sequence[Override] = ()) -> Job:
    """`secrets` give again what the config hides."""
    settings = read_yaml(folder / CONFIG_FILE) | HERE
    if record_format == 1:
        _from_format_1(settings)
    _check_trust(settings, folder)
    _fill_in(settings, secrets)
    with hiding_secrets(secrets_in(settings)):
        return build_job(settings, {}, Builder())


def _from_format_1(settings: dict[str, Any]) -> None:
    folds_give_way_to_time(settings)
    settings["calibrate"] = False
    data = settings.get("data")
    if isinstance(data, dict) and data.get(OPTION) == "file":
        data["date_parts"] = False
    loss = settings.get("loss")
    if isinstance(loss, dict) and loss.get(TARGET) == "runner.study.loss_choices.NamedLoss":  # from a user's own file
        settings["loss"] = {OPTION: "auto", "name": loss.get("name")}


def _check_trust(settings: dict[str, Any], folder: Path) -> None:
    built_in = {
        PUBLIC_LEARNER,
        given_estimator.TARGET,
        *(target for group in BASES for target in built_in_classes(group).values()),
    }
    names = [holder[name] for _, holder, name in _entries(settings) if name == TARGET]
    if not all(isinstance(name, str) for name in names):
        raise BestkError(f"{folder / CONFIG_FILE} has a {TARGET} that is not a plain name, so it cannot be checked.")
    require_trusted(set(names) - built_in, folder)
    for key, holder, name in _entries(settings.get("learner"), "learner."):
        # scikit-learn unpickles what it finds in the folder that this argument names.
        is_cache = holder[name] is not None and any(str(word).endswith("memory") for word in (name, holder[name]))
        if is_cache and "estimator." in key and "sklearn" not in os.environ.get(TRUST_VARIABLE, ""):
            raise BestkError(
                f"{key} in {folder} names a cache, from which scikit-learn would load and run whatever it finds. "
                f"If you trust the run, set {TRUST_VARIABLE}=sklearn."
            )


def _fill_in(settings: dict[str, Any], secrets: Sequence[Override]) -> None:
    given = {override.key: unquoted(override.text or "") for override in secrets}
    hidden = {
        key: (holder, name)
        for key, holder, name in _entries(settings)
        if isinstance(holder[name], str) and HIDDEN in holder[name] and _is_for_own_code(key, settings)
    }
    if others := given.keys() - hidden.keys():
        raise BestkError(f"A run is reproduced as it was, so {min(others)} cannot be set.")
    if lacking := [f"{key}=..." for key in hidden if key not in given]:
        raise BestkError(f"The run had secrets, which were not stored. Give them again: add {' '.join(lacking)}")
    for key, (holder, name) in hidden.items():
        holder[name] = given[key]


def _is_for_own_code(key: str, settings: dict[str, Any]) -> bool:
    """In the settings of a table, *** is part of a name."""
    group = key.partition(".")[0]
    return group == "learner" or (isinstance(settings[group], dict) and TARGET in settings[group])


def _entries(holder: Any, prefix: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each value at any depth: its dotted key, the mapping or list that holds it, and its name or index there."""
    names = holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ()
    for name in names:
        yield f"{prefix}{name}", holder, name
        yield from _entries(holder[name], f"{prefix}{name}.")
