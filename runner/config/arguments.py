"""The flags of a run, as Hydra's users know them."""

import argparse
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NoReturn

from learners.core.errors import BestkError, suggest


@dataclass(frozen=True)
class Arguments:
    words: list[str]  # overrides and file names
    multirun: bool
    config_dirs: list[Path]
    config_name: str
    cfg: str | None
    package: str | None
    help: bool
    version: bool


class _FlagParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BestkError(f"{message[0].upper()}{message[1:]}. See bestk --help.")


@cache
def _parser() -> tuple[_FlagParser, list[str]]:
    """With the names of its flags."""
    parser = _FlagParser(prog="bestk", add_help=False, allow_abbrev=False)
    flags = [
        parser.add_argument("--multirun", "-m", action="store_true"),
        parser.add_argument("--config-dir", "--config-path", "-cd", "-cp", action="append", type=Path, default=[]),
        parser.add_argument("--config-name", "-cn", default="config"),
        parser.add_argument("--cfg", "-c", choices=["job", "hydra", "all"]),
        parser.add_argument("--package", "-p"),
        parser.add_argument("--resolve", action="store_true"),  # what --cfg shows is always resolved
        parser.add_argument("--help", "-h", action="store_true"),
        parser.add_argument("--version", action="store_true"),
    ]
    return parser, [name for flag in flags for name in flag.option_strings]


def read_arguments(argv: list[str]) -> Arguments:
    parser, names = _parser()
    argv = [f"./{word}" if word not in names and _is_dashed_file(word) else word for word in argv]
    found, words = parser.parse_known_args([word for word in argv if word != "--"])
    for word in words:
        if word.startswith("-"):
            flag, long_names = word.partition("=")[0], [name for name in names if name.startswith("--")]
            raise BestkError(f"There is no flag {flag}. Settings are written key=value. {suggest(flag, long_names)}")
    return Arguments(
        words=words,
        multirun=found.multirun,
        config_dirs=[folder.expanduser() for folder in found.config_dir],
        config_name=found.config_name.removesuffix(".yaml"),
        cfg=found.cfg,
        package=found.package,
        help=found.help,
        version=found.version,
    )


def _is_dashed_file(word: str) -> bool:
    return word.startswith("-") and os.path.isfile(word)  # noqa: PTH113 (Path raises on a long name)
