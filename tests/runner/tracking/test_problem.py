import shutil

import pytest

from runner.config.call import plan_call
from runner.experiment import Experiment
from runner.tracking.problem import problem_of
from tests.runs import a_record, patients


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in ("a/t.csv", "b/t.csv"):
        (tmp_path / name).parent.mkdir()
        patients().assign(w=range(1, 91), age=[n % 17 for n in range(90)]).to_csv(tmp_path / name, index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def problem(project, *words, data="a/t.csv", target="outcome", **changes):
    """Of a table that is really read. The study would add nothing but time."""
    experiment = Experiment.prepare(plan_call(words, data, target, None))
    population = {"bayes_error": None} if experiment.dataset.truth else None
    record = a_record(data=experiment.dataset.summary, loss=experiment.plan.metric.name, population=population)
    record["run"]["overrides"] = list(experiment.job.overrides)
    return problem_of(record | changes, experiment.job.config, project)


@pytest.mark.parametrize(
    "word", ["seed=1", "learner=knn", "loss=zero_one", "data.rows=40", "data.ignore=[dose]", "data.group=age"]
)
def test_other_ways_to_study_a_table_are_the_same_problem(project, word):
    assert problem(project, word) == problem(project) and problem(project).name == "a/t.csv: outcome, zero_one"


def test_another_table_target_or_loss_is_another_problem(project):
    others = [
        problem(project),
        problem(project, data="b/t.csv"),
        problem(project, target="ward"),
        problem(project, "loss=log"),
        problem(project, "data.weight=w"),
        problem(project, "loss=costs", "loss.matrix={ill:{well:5}}"),
        problem(project, "loss=costs", "loss.matrix={ill:{well:9}}"),
        problem(project, "loss=quantile", target="dose"),
        problem(project, "loss=quantile", "loss.level=0.9", target="dose"),
    ]
    assert len({each.key for each in others}) == len(others)
    assert others[-1].name == "a/t.csv: dose, quantile, loss.level=0.9"


@pytest.mark.parametrize(("loss", "matters"), [("f1", True), ("auc", False), ("zero_one", False)])
def test_the_positive_class_counts_only_where_it_changes_the_error(project, loss, matters):
    keys = {problem(project, f"loss={loss}", goal={"positive": label}).key for label in ("ill", "well")}
    assert len(keys) == 1 + matters


def test_a_file_is_known_by_its_place_in_the_project_and_by_its_columns(project, tmp_path_factory, monkeypatch):
    before = problem(project)
    moved = shutil.copytree(project, tmp_path_factory.mktemp("moved") / "project")
    monkeypatch.chdir(moved)
    assert problem(moved) == problem(moved, data=moved / "b" / ".." / "a" / "t.csv") == before
    with (moved / "a" / "t.csv").open("a") as file:
        file.write("1.5,north,ill,91,3\n")
    assert problem(moved) == before
    patients().to_csv(moved / "a" / "t.csv", index=False)
    assert problem(moved).key != before.key


def test_a_dataframe_is_known_by_its_content(project):
    whole = problem(project, data=patients())
    assert problem(project, "data.rows=40", data=patients()) == whole != problem(project, data=patients(80))


def test_a_population_is_known_by_its_settings(project):
    def led(*words):
        return problem(project, "data=led", *words, data=None, target=None)

    assert led("seed=1", "data.rows=50") == led() and led("data.flip=0.2").key != led().key
