import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.core.errors import BestkError
from runner.config.overrides import Override, read_overrides
from runner.config.planner import Planner
from runner.config.quoting import not_interpolated, quoted
from runner.config.sweep_plan import plan_sweep


def jobs_of(*words):
    axes = [each.choices(lambda group: ["knn", "lda", "tree"]) for each in read_overrides(words, multirun=True)]
    return [[override.value for override in job] for job in itertools.product(*axes)]


def read_override(word):
    return read_overrides([word])[0]


@given(st.text(st.one_of(st.sampled_from("\\${}[](),:='\" ?"), st.characters(codec="utf-8")), min_size=1))
def test_any_text_arrives_as_it_was_given(text):
    override = Override.literal("data.target", text)
    assert not override.is_sweep
    assert Planner().composer.compose([Override("data.path", "t.csv"), override]).settings["data"]["target"] == text


@given(st.lists(st.text(st.one_of(st.sampled_from("\\[]{}(),:='\" %1."), st.characters(codec="utf-8"))), min_size=2))
def test_any_quoted_text_is_one_name_in_a_list_a_mapping_or_a_sweep(names):
    listed = ",".join(map(quoted, names))
    assert read_override(f"data.ignore=[{listed}]").value == list(map(not_interpolated, names))
    assert jobs_of(f"data.target={listed}") == [[not_interpolated(name)] for name in names]
    cells = ",".join(f"{quoted(name)}:1" for name in names)
    assert jobs_of(f"loss.matrix={{{cells}}},null") == [[dict.fromkeys(names, 1)], [None]]


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("estimator.folds=5", 5),
        ("learner.estimator.alpha=1e-3", 0.001),
        ("learner.estimator.shuffle=false", False),
        ("family.values=[1, 2.5]", [1, 2.5]),
        ("learner.estimator.missing=-1", -1),
        ("learner.estimator.note=50% off\\, (net)", "50% off, (net)"),
        ("learner.estimator.class_weight={0:1,007:2}", {0: 1, "007": 2}),
        ("learner.estimator.hosts=[http://a:1,${b:c,d}]", ["http://a:1", "${b:c,d}"]),
        ("loss.matrix={a (b, c):{prix [€]:2}, 1: [ [2]]}", {"a (b, c)": {"prix [€]": 2}, 1: [[2]]}),
        ("data.missing=-200", ["-200"]),
        ("data.separator=,", ","),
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
    assert jobs_of("data.ignore=[l'âge,'a]'],[prix [€],l'eau]") == [[["l'âge", "a]"]], [["prix [€]", "l'eau"]]]
    assert jobs_of("data.target=malade (oui,non)") == [["malade (oui,non)"]]


def test_of_two_overrides_for_a_key_the_later_counts():
    assert [job.design.seed for job in plan_sweep(Planner(), read_overrides(["seed=1,2", "seed=3"])).jobs] == [3]


@pytest.mark.parametrize(
    ("word", "message"),
    [("seed=interval(0,1)", "needs a sweeper"), ("seed=range(0)", "no values"), ("seed=range(999999)", "100,000")],
)
def test_sweeps_that_cannot_be_listed(word, message):
    with pytest.raises(BestkError, match=message):
        plan_sweep(Planner(), read_overrides([word]))
