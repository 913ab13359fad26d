import pytest

from learners.core.errors import BestkError
from runner.secrets import redact, without_credentials
from runner.tracking.tracker import Mlflow
from tests.runs import a_run, log, unused_port


@pytest.mark.parametrize(
    "template",
    [
        "http://ann:{}@host:5000",
        "bestk 'tracking.uri=postgresql+psycopg2://ann@corp:{}@host/db' seed=1",
        "redis://:{}@host",
    ],
)
@pytest.mark.parametrize("password", ["plain", "p@ss/w:rd#?", "%40%2F", "***"])
def test_a_password_is_hidden_and_the_rest_is_kept(template, password):
    assert redact(template.format(password)) == template.format("***")


def test_a_password_in_the_query_is_hidden():
    assert (
        redact("postgresql://host/db?user=ann&password=x%20y&a=1") == "postgresql://host/db?user=ann&password=***&a=1"
    )


@pytest.mark.parametrize("text", ["http://host:5000", "sqlite:///C:/a@b/m.db", "http://host:5000 by ann@corp", "a:b@c"])
def test_text_without_a_password_is_unchanged(text):
    assert redact(text) == text


def test_a_link_has_no_credentials():
    assert without_credentials("https://ann:p@ss@host/mlflow") == "https://host/mlflow"


def test_a_password_with_a_space_is_refused_as_a_setting_and_hidden_as_a_variable(tmp_path, monkeypatch):
    uri = f"http://ann:open sesame@127.0.0.1:{unused_port()}"
    with pytest.raises(BestkError, match="%20") as refusal:
        Mlflow(uri=uri)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    warning = log(a_run(tmp_path)).warning
    assert "ann:***@" in warning and "sesame" not in warning + str(refusal.value)


def test_no_piece_of_a_password_is_quoted_back_by_the_driver(tmp_path):
    """Cut at its @, the password ends in what is taken for a port, so the URI fails to parse."""
    warning = log(a_run(tmp_path), uri="postgresql://ann:open@127.0.0.1:sesame@127.0.0.1/db").warning
    assert "invalid literal" in warning and "sesame" not in warning
