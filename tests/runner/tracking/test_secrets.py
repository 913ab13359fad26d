import pytest

from runner.tracking.secrets import redact, without_credentials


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
