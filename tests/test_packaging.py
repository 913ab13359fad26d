import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_every_package_goes_into_the_wheel():
    """Mapping conf/ to bestk_conf rules out setuptools' discovery, so the list is written out."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for top in ("learners", "runner") for path in (ROOT / top).rglob("*.py")}
    assert set(listed) == {"bestk_conf", *(".".join(folder.parts) for folder in folders)}
