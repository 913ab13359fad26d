import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.core.errors import BestkError
from runner.config.compose import resolve
from runner.config.overrides import Override, expand, read_override, read_overrides


def jobs_of(*words):
    jobs = expand(read_overrides(list(words), multirun=True), lambda group: ["knn", "lda", "tree"])
    return [[override.value for override in job] for job in jobs]


@given(st.text(st.one_of(st.sampled_from("\\${}[](),:='\" ?"), st.characters(codec="utf-8")), min_size=1))
def test_any_text_arrives_as_it_was_given(text):
    override = Override.literal("data.target", text)
    override.check_single()
    assert resolve({"target": override.value}) == {"target": text}


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("estimator.folds=5", 5),
        ("learner.estimator.alpha=1e-3", 0.001),
        ("learner.estimator.shuffle=false", False),
        ("family.values=[1, 2.5]", [1, 2.5]),
        ("data.group=null", None),
        ("data.target='my label'", "my label"),
        ("data.ignore=[007,l'âge,'a,b',poids (kg),yes]", ["007", "l'âge", "a,b", "poids (kg)", "yes"]),
        ("data.ignore=1.10", ["1.10"]),
        ("loss.matrix={yes:{true:10},'>50K':{<=50K:2}}", {"yes": {"true": 10}, ">50K": {"<=50K": 2}}),
        ("loss.matrix={très grave:{1.10:3}}", {"très grave": {"1.10": 3}}),
    ],
)
def test_values(word, value):
    assert read_override(word).value == value


def test_a_file_whose_name_looks_like_an_override_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_override("year=2020,v2.csv").key == "year"
    (tmp_path / "year=2020,v2.csv").touch()
    assert jobs_of("year=2020,v2.csv") == [["year=2020,v2.csv"]]


def test_sweeps():
    assert jobs_of("learner=glob(*,exclude=lda)", "seed=range(2)") == [["knn", 0], ["knn", 1], ["tree", 0], ["tree", 1]]
    assert jobs_of("seed=choice(4,7)") == [[4], [7]]
    assert jobs_of("family.values=[1,2],[3]") == [[[1, 2]], [[3]]]
    assert jobs_of("data.target=l'âge,'a,b',1.10") == [["l'âge"], ["a,b"], ["1.10"]]
    assert jobs_of("é 1.csv", "b,c.csv") == [["é 1.csv"], ["b,c.csv"]]
    assert jobs_of("tracking.uri=http://me:a,b@one,null") == [["http://me:a,b@one"], [None]]
    assert jobs_of("seed=1,2", "seed=3") == [[3]]


@pytest.mark.parametrize(
    ("word", "message"),
    [("seed=interval(0,1)", "needs a sweeper"), ("seed=range(0)", "no values"), ("seed=range(999999)", "100,000")],
)
def test_sweeps_that_cannot_be_listed(word, message):
    with pytest.raises(BestkError, match=message):
        jobs_of(word)
