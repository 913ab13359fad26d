import pytest

from tests.runner.compare.made_up import DIFFERENCES, FLAT, json_of, run_of, said_of

NEARLY = FLAT + DIFFERENCES - 0.019


@pytest.mark.parametrize(
    ("runs", "advice"),
    [
        ([run_of("tree"), run_of("knn", FLAT + DIFFERENCES)], "Use tree (4 leaves). On new rows, expect its error"),
        ([run_of("tree", loss="auc"), run_of("knn", FLAT * 2, loss="auc")], "expect its AUC to be about 0.800"),
        ([run_of("tree", FLAT * 20, loss="squared", baseline=9)], "expect its typical miss to be about 2.0"),
        ([run_of("tree", beats_baseline=False)], "Rely on none of these models"),
        ([run_of("tree", real=None), run_of("knn", real=None)], "again with assessment=auto"),
        ([run_of("tree"), run_of("knn", rows="other", data={"name": "b.csv"})], "tree for patients.csv; knn for b.csv"),
        ([run_of("tree"), run_of("knn", loss="auc")], "tree for patients.csv, by error; knn for patients.csv, by AUC"),
    ],
)
def test_a_comparison_ends_in_one_recommendation(runs, advice):
    _, last = said_of(*runs).split("Recommendation: ")
    assert advice in last and last == json_of(*runs)["recommendation"]


def test_it_names_the_run_that_best_means_with_its_corrected_error_and_not_a_simpler_one():
    board = json_of(run_of("tree"), run_of("id3", NEARLY, estimated=(0.5, 0.2, 0.3, 0.3, 0.4)))
    assert [entry["simplest"] for entry in board["groups"][0]["entries"]] == [False, True]
    assert board["best"]["name"] == "tree" and board["recommendation"].startswith("Use tree")
    assert f"about {board['best']['real_error']['estimate']:.1%}" in board["recommendation"]
    assert board["best"]["real_error"]["estimate"] > 0.201
