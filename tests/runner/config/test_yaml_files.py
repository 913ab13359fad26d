import pytest
import yaml

from learners.core.errors import BestkError
from runner.config.yaml_files import read_yaml, write_yaml


def read(tmp_path, text):
    (tmp_path / "a.yaml").write_text(text, "utf-8")
    return read_yaml(tmp_path / "a.yaml")


def test_labels_and_names_stay_as_typed(tmp_path):
    text = "target: 1.10\nignore: [no, 007, true]\nmatrix: {yes: {no: 10}, 007: {1.10: 2}}\nalpha: 1e-3\nshuffle: true"
    assert read(tmp_path, text) == {
        "target": "1.10",
        "ignore": ["no", "007", "true"],
        "matrix": {"yes": {"no": 10}, "007": {"1.10": 2}},
        "alpha": 0.001,
        "shuffle": True,
    }


def test_what_is_written_reads_back_here_and_in_pyyaml(tmp_path):
    texts = ["1e3", "007", "no", "null", "", "1.10", "é\n", "${x}", "TRUE", "1_000", "tRue", "1__0"]
    settings = {"texts": texts, "numbers": [1e-12, 1e22, 3, -2.0, float("inf"), None, True], "keys": {"1": 1, 2: 2}}
    assert read(tmp_path, write_yaml(settings)) == yaml.safe_load(write_yaml(settings)) == settings


@pytest.mark.parametrize(
    ("text", "message"),
    [("a: 1\n b: 2", "line 2 is not valid YAML"), ("a: 1\na: 2", "'a' is there twice"), ("- a", "key: value")],
)
def test_bad_files_are_named(tmp_path, text, message):
    with pytest.raises(BestkError, match=rf"a\.yaml.*{message}"):
        read(tmp_path, text)
