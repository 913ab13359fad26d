import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.core.errors import BestkError
from runner.secrets import redact, redact_settings, secrets_in, without_credentials
from runner.tracking.tracker import Mlflow
from tests.runs import a_run, log, unused_port

PLACES = [
    "http://{}@host:5000",
    "https://{}:x-oauth-basic@host/mlflow",
    "postgresql+psycopg2://ann@corp:{}@host/db",
    "redis://:{}@host",
    "https:/ann:{}@host/table.csv",
    "https://host/table.csv?api_key={}",
    "https://host/table.csv?v=1&sig={}&mode=csv",
    "https://host/table.csv?{}",
    "mssql+pyodbc:///?odbc_connect=DRIVER=x;UID=ann;PWD={};DATABASE=runs",
    "sqlserver://host;pass={}",
]


@pytest.mark.parametrize("place", PLACES)
@given(st.lists(st.sampled_from("@/:#?&;%,(+"), max_size=3))
def test_no_piece_of_a_secret_in_an_address_is_shown(place, marks):
    address = place.format("QQ".join(["", *marks, ""]))
    for shown in (redact_settings(address), redact(f"Cannot reach '{address}' (refused).")):
        assert "QQ" not in shown
        assert redact(shown) == shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "bestk 'tracking.uri=http://ann:pw@host/a?x=1&y=2' seed=1",
            "bestk 'tracking.uri=http://***@host/a?x=***&y=***' seed=1",
        ),
        ("No answer from https://host?t=abc.", "No answer from https://host?t=***."),
        ("Remote(apiKey='a b', C=1)", "Remote(apiKey=***, C=1)"),
        ("learner.estimator.hf_token=abc seed=1", "learner.estimator.hf_token=*** seed=1"),
        ("DRIVER={ODBC 17};PWD={a; b};UID=ann", "DRIVER={ODBC 17};PWD=***;UID=ann"),
    ],
)
def test_the_rest_of_a_message_is_kept(text, shown):
    assert redact(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "http://host:5000",
        "sqlite:///C:/a@b/R&D/m.db",
        "http://host:5000 by ann@corp",
        "a:b@c",
        "C:/a@b/t.csv",
        "turkey=2 token_pattern=x",
        "add learner.api_key=...",
    ],
)
def test_text_without_a_secret_is_unchanged(text):
    assert redact(text) == text


def test_the_arguments_of_own_code_are_judged_by_name_and_labels_are_not():
    estimator = {"_target_": "a.B", "api_key": "sk-1234", "headers": [{"Authorization": "Bearer x"}], "token": None}
    settings = {"estimator": estimator | {"token_pattern": "w+"}, "matrix": {"key": {"token": 5}}}
    hidden = {"api_key": "***", "headers": [{"Authorization": "***"}]}
    assert redact_settings(settings) == settings | {"estimator": settings["estimator"] | hidden}
    assert redact("sk-1234 has expired", secrets_in(settings)) == "*** has expired"


def test_a_link_has_no_credentials():
    assert without_credentials("https://ann:p@ss@host/mlflow?token=x") == "https://host/mlflow"


def test_a_password_with_a_space_is_refused_as_a_setting_and_hidden_as_a_variable(tmp_path, monkeypatch):
    uri = f"http://ann:open sesame@127.0.0.1:{unused_port()}"
    with pytest.raises(BestkError, match="%20") as refusal:
        Mlflow(uri=uri)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    warning = log(a_run(tmp_path)).warning
    assert "//***@" in warning and "sesame" not in warning + str(refusal.value)


def test_no_piece_of_a_password_is_quoted_back_by_the_driver(tmp_path):
    """Cut at its @, the password ends in what is taken for a port, so the URI fails to parse."""
    warning = log(a_run(tmp_path), uri="postgresql://ann:open@127.0.0.1:sesame@127.0.0.1/db").warning
    assert "invalid literal" in warning and "sesame" not in warning
