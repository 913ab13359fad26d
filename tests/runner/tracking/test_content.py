import html
import re

import pytest

from runner.tracking import content
from tests.runs import a_record


def record_with_curve(ks, chosen=0):
    record = a_record(curve=[{"k": k, "apparent": 0.1, "estimated": 0.2, "se": 0.01, "true": None} for k in ks])
    record["chosen"]["k"] = ks[chosen]
    return record


def history(record, key):
    return [(metric.step, metric.value) for metric in content.metrics(record) if metric.key == key]


@pytest.mark.parametrize(
    ("ks", "steps"),
    [([1, 2.0, 7], [1, 2, 7]), ([25, 9, 1], [0, 1, 2]), ([0.1, 1, 10], [0, 1, 2]), ([1, 1e30], [0, 1])],
)
def test_the_step_is_k_only_where_k_is_whole_and_grows(ks, steps):
    logged = history(record_with_curve(ks), "curve/k")
    assert logged == list(zip(steps, ks, strict=True))
    assert all(type(step) is int for step, _ in logged)  # a float step breaks the dashboard


def test_a_k_that_could_not_be_fitted_has_no_errors():
    record = record_with_curve([1, 2, 3])
    record["curve"][2] |= {"apparent": None, "estimated": None, "se": None}
    assert history(record, "curve/estimated") == [(1, 0.2), (2, 0.2)]


def test_a_search_names_its_winner_and_lists_its_candidates_without_a_param_for_each():
    record = a_record()
    (entry,) = record["search"]
    grid = [entry | {"settings": {"min_leaf": n}, "estimated": 0.4, "status": "dropped"} for n in range(300)]
    record["search"] = [*grid, entry | {"learner": "forest", "settings": {"min_leaf": 5}, "estimated": 0.125}]
    params = content.params(record, {"learner": {"candidates": ["tree", "forest"]}})
    assert (params["chosen.learner"], params["chosen.settings"]) == ("forest", '{"min_leaf": 5}') and len(params) < 20
    _, listed, picture = html.unescape(content.tags(record, {}, "ID")["mlflow.note.content"]).split("\n\n")
    first, second, *_, last = listed.splitlines()
    assert re.fullmatch(r"- forest.*min_leaf.*5.*: 12.5% at \d+ leaves, chosen", first) and "dropped early" in second
    assert "281 more" in last and picture.endswith("ID)")


def test_users_text_reaches_no_key():
    record = a_record()
    record["diagnostics"]["per_class"] = {">50K (e\u0301)": {"precision": 0.5, "recall": None}}
    params = content.params(record, {"loss": {"_target_": "x", "matrix": {"a=b": {"[c]": 10}}}, "a%": 1, "seed": 0})
    assert params["loss.matrix"] == '{"a=b": {"[c]": 10}}' and params["seed"] == "0"
    keys = [*params, *content.tags(record, {}, "id"), *(metric.key for metric in content.metrics(record))]
    assert all(re.fullmatch(r"[\w./]+", key, re.ASCII) for key in keys)


def test_users_text_stays_text_in_the_description(monkeypatch):
    sentence = "Predicts ![x](http://a/b) <img src=x> *of* www.a.org `b`."
    monkeypatch.setattr(content, "verdict", lambda record: [sentence])
    words, picture = content.tags(a_record(), {}, "ID")["mlflow.note.content"].split("\n\n")
    assert not re.search(r"[\[<*`]|://|www\.", words) and html.unescape(words) == sentence
    assert picture.endswith("(get-artifact?path=curve.png&run_uuid=ID)")


def test_a_runs_name_is_short_and_tells_the_jobs_of_a_sweep_apart():
    record = a_record()
    record["data"]["name"] = "wine.csv"
    record["run"]["overrides"] = ["data.target=y", "learner=tree", "family=depth", "seed=2", "tracking.uri=http://x"]
    assert content.run_name(record) == "wine tree kfold depth seed=2"
    record["run"]["overrides"] = ["data=wine", "data.rows=200"]
    assert content.run_name(record) == "wine tree kfold rows=200"
