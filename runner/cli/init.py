"""`bestk init [FOLDER]`: a config folder to start from."""

import argparse
import shlex
from pathlib import Path

from learners.core.errors import BestkError
from runner.report.console import say

STARTER = Path(__file__).with_name("starter")


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bestk init", description="Write a starter config folder.")
    parser.add_argument("folder", nargs="?", type=Path, default=Path("my_conf"), help="default: my_conf")
    folder = parser.parse_args(argv).folder
    for template in sorted(STARTER.rglob("*.yaml")):
        path = folder / template.relative_to(STARTER)
        say(f"Wrote {path}" if _write_new(path, template) else f"Kept  {path}, which was there already")
    say(f"Try: bestk --config-dir {shlex.quote(str(folder))} experiment=my_study")
    return 0


def _write_new(path: Path, template: Path) -> bool:
    if path.exists():
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(template.read_bytes())
    except OSError as error:
        raise BestkError(f"Cannot write {path}: {error.strerror}. Name another folder: bestk init FOLDER") from None
    return True
