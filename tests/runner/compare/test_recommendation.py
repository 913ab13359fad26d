import pytest

from tests.runner.compare.made_up import DIFFERENCES, FLAT, json_of, on_rows, run_of, said_of

NEARLY = FLAT + DIFFERENCES - 0.019


@pytest.mark.parametrize(
    ("runs", "advice"),
    [
        ([run_of("tree"), run_of("knn", FLAT + DIFFERENCES)], "Use tree (4 leaves). On new rows, expect its error"),
        ([run_of("tree", loss="auc"), run_of("knn", FLAT * 2, loss="auc")], "expect its AUC to be about 0.800"),
        ([run_of("tree", FLAT * 20, loss="squared", baseline=9)], "expect its typical miss to be about 2.0"),
        ([run_of("tree"), run_of("knn", NEARLY, splits="holdout")], "It could not be tested against knn holdout."),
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


def test_over_seeds_it_gives_the_k_of_the_run_that_is_delivered():
    first = run_of("tree", estimated=(0.5, 0.2, 0.3, 0.3, 0.4))
    assert "Use tree (2 leaves)" in json_of(first, run_of("tree", seed=1), run_of("tree", seed=2))["recommendation"]


def test_it_passes_on_that_new_subjects_fare_worse():
    real = {"estimate": 0.45, "low": 0.4, "high": 0.5, "method": "nested"}
    advice = json_of(run_of("tree", unseen_subjects={"column": "ward", "subjects": 9, "real_error": real}))
    assert "On new values of ward, expect 45.0%" in advice["recommendation"]


def test_a_model_of_a_part_of_the_table_is_not_passed_off_as_the_best_there_is():
    assert said_of(*on_rows({100: 0.3, 200: 0.2})).endswith("Leave out data.rows to learn from all 10,000 rows.")
