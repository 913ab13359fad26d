import json
import re

import pytest

from runner.tracking import content
from runner.tracking.curves import curve_metrics
from tests.runs import a_record


def test_a_search_names_its_winner_without_a_param_for_each_candidate():
    record = a_record()
    (entry,) = record["search"]
    grid = [entry | {"settings": {"min_leaf": n}, "status": "dropped"} for n in range(300)]
    record["search"] = [*grid, entry | {"learner": "forest", "settings": {"min_leaf": 5}}]
    params = content.params(record, {"learner": {"candidates": ["tree", "forest"]}})
    assert (params["chosen.learner"], params["chosen.settings"]) == ("forest", '{"min_leaf": 5}') and len(params) < 20


@pytest.mark.parametrize("text", [">50K (e\u0301)", "../..", "\u6df1\u3055", "x" * 300])
def test_users_text_spoils_no_key(text):
    record = a_record(measure=text, loss=text)
    record["diagnostics"]["per_class"] = {text: {"precision": 0.5, "recall": None}}
    params = content.params(record, {"loss": {"_target_": "x", "matrix": {"a=b": {"[c]": 10}}}, "a%": 1, "seed": 0})
    assert params["loss.matrix"] == '{"a=b": {"[c]": 10}}' and params["seed"] == "0"
    assert all(re.fullmatch(r"[\w.]+", key, re.ASCII) for key in [*params, *content.tags(record, {})])
    for metric in [*content.single_metrics(record), *curve_metrics(record)]:
        assert re.fullmatch(r"[\w -]{1,100}(/[\w -]{1,140})?", metric.key, re.ASCII)


def test_a_score_stands_beside_the_error_that_ranks_it():
    def values(loss):
        return {metric.key: metric.value for metric in content.single_metrics(a_record(loss=loss))}

    assert values("auc")["best/real_score"] == 1 - values("auc")["best/real_error"]
    assert "best/real_score" not in values("zero_one")


def test_the_dataset_lists_free_text_and_each_of_several_labels():
    data = a_record()["data"] | {"text": ["notes"], "labels": ["a", "b"], "target": "a, b"}
    columns = json.loads(content.dataset(data)["schema"])["mlflow_colspec"]
    assert [column["name"] for column in columns] == ["dose", "ward", "notes", "a", "b"]
