"""`bestk --help`, made from the first line of each option's YAML file."""

import re
import shutil
import textwrap
from pathlib import Path

from runner.cli.commands import COMMANDS
from runner.common.text import printable
from runner.config.catalogue import BUILT_IN, default_options, options_in
from runner.config.yaml_files import read_yaml

INTRODUCTION = """\
bestk tries a model at each complexity k, estimates its real error, and picks the best compromise.

Usage:
  bestk [FILE] [group=option ...] [group.key=value ...]

  bestk                                      a demo: noisy LED digits
  bestk patients.csv data.target=diagnosis   your own table
  bestk data=wine learner=search             several learners, one model, and an error that covers the choice
  bestk data=wine estimator=bootstrap estimator.resamples=50
  bestk -m learner=tree,knn 'seed=range(3)'  a sweep: a run for each combination, and a leaderboard
  bestk predict best new.csv                 apply the winner of the last sweep
"""
RUN_NAMES = "  RUN is a run folder, an MLflow run id, latest, or best (the winner of the last sweep)."
ENDING = """\
Other keys:
  seed=0                     decides the splits
  n_jobs=2                   threads for one run (default: all cores)
  'family.values=[1,2,4,8]'  set k by hand
  hydra.run.dir=FOLDER       where to save a run
  hydra.sweep.dir=FOLDER     where to save a sweep: its report, and its runs in 0/, 1/, ... or hydra.sweep.subdir

Flags:
  -m, --multirun             sweep over a,b,c or range(1,5) or glob(*); hydra/launcher=joblib runs jobs side by side
  --config-dir FOLDER        your own YAML files; they take the place of built-in ones of the same name
  --config-name NAME         a root config other than config.yaml
  --cfg job [-p GROUP]       show every key and its value, and run nothing
  --version

Everything else is written under outputs/ in the working folder."""
NAME_WIDTH = 22


def help_text(folders: list[Path]) -> str:
    commands = [f"  {f'bestk {name} {usage}':<43}{purpose}" for name, (usage, purpose) in COMMANDS.items()]
    groups = [_group(group, default, [*folders, BUILT_IN]) for group, default in default_options().items()]
    heading = "Groups and their options (* is the default), with the keys that each takes:\n"
    return "\n".join([INTRODUCTION, "Commands:", *commands, RUN_NAMES, "", heading, *groups, ENDING])


def _group(group: str, default: str | None, folders: list[Path]) -> str:
    options = sorted(options_in(folders, group).items(), key=lambda option: option[0] != default)
    lines, shown_keys = [f"{group}="], []
    for name, path in options:
        keys = [] if group in ("family", "experiment") else _keys(path)
        is_new = keys and keys not in shown_keys
        shown_keys.append(keys)
        text = _description(path) + (f" ({', '.join(keys)})" if is_new else "")
        label = f"  {name}{' *' * (name == default)} ".ljust(NAME_WIDTH)
        width = max(60, min(120, shutil.get_terminal_size().columns))
        wrapped = textwrap.wrap(text, width, initial_indent=label, subsequent_indent=" " * NAME_WIDTH)
        lines += map(printable, wrapped or [label])
    return "\n".join([*lines, ""])


def _keys(path: Path) -> list[str]:
    return [str(key) for key in read_yaml(path) if key not in ("_target_", "defaults", "name")]


def _description(path: Path) -> str:
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    first = next((line for line in lines if "@package" not in line), "")
    return re.split(r" Try:| [^.]*: bestk ", first.lstrip("# "))[0] if first.startswith("#") else ""
