import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bestk
from learners.core.errors import BestkError
from runner.common.secrets import redact, redact_settings, secrets_in, without_credentials
from runner.tracking.tracker import Mlflow
from tests.commands import call_bestk, results_in, run_bestk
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


@pytest.mark.slow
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


REMOTE = """
from sklearn.linear_model import RidgeClassifier

class Remote(RidgeClassifier):
    def __init__(self, alpha=1.0, api_key=None):
        super().__init__(alpha=alpha)
        self.api_key = api_key

    def fit(self, x, y):
        if self.api_key != "sk hunter2":
            raise RuntimeError(f"{self.api_key} has expired")
        return super().fit(x, y)
"""


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["basic", "submitit_local"])
def test_an_estimators_key_reaches_it_and_no_file_or_message(tmp_path, launcher):
    (tmp_path / "remote.py").write_text(REMOTE)
    candidate = "{{_option_:sklearn,parameter:alpha,values:[1],estimator:{{_target_:remote.Remote,api_key:{}}}}}".format
    words = ["data=iris", "learner=search", "estimator=holdout", "assessment=none", f"hydra/launcher={launcher}"]
    swept = f"learner.candidates=[{candidate('sk hunter2')},lda],[{candidate('old-hunter2')}]"
    done = run_bestk("-m", *words, swept, "+hydra.job.env_set.HF_TOKEN=hunter2", cwd=tmp_path)
    assert (len(results_in(tmp_path)), "*** has expired" in done.stderr) == (1, True), done.stderr
    assert "hunter2" not in done.stdout + done.stderr
    files = [path for path in (tmp_path / "outputs").rglob("*") if path.is_file()]
    assert not [path for path in files if b"hunter2" in path.read_bytes()]
    key = "learner.candidates.0.estimator.api_key"
    assert f"add {key}=..." in run_bestk("reproduce", "latest", cwd=tmp_path).stderr
    assert run_bestk("reproduce", "latest", f"{key}=sk hunter2", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("address", ["https://ann:hunter2@127.0.0.1/t.csv", "https://127.0.0.1/t.csv?sig=hunter2"])
def test_no_message_shows_the_secret_in_a_tables_address(address, capsys):
    with pytest.raises(BestkError) as refusal:
        bestk.run(data=address, target="y", record=False)
    shown = [call_bestk(capsys, address, "tracking=none", *words)[1] for words in ([], ["--cfg", "all"], ["b.csv"])]
    assert "hunter2" not in "".join([*traceback.format_exception(refusal.value), *shown])


def test_an_estimators_arguments_are_hidden_where_another_file_names_its_class():
    candidate = {"_option_": "mine", "estimator": [{"api_key": "hunter2", "target": "http://hunter3@127.0.0.1"}]}
    assert secrets_in(candidate) == ["hunter2", "hunter3"]
