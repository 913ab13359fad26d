import dataclasses
import re
import shlex
import sys
import typing
from pathlib import Path

import pytest

import runner
from learners.core.contract import Family
from learners.core.errors import BestkError
from runner.config.build import build_job
from runner.config.catalogue import BUILT_IN, default_options, options_in
from runner.config.overrides import read_overrides
from runner.config.planner import Planner
from runner.config.schema import Builder
from runner.config.text_keys import TEXT_KEYS, TEXT_LIST_KEYS
from runner.config.yaml_files import read_yaml, write_yaml
from runner.data.sources import File
from runner.study.resampling.automatic import AutomaticEstimator
from runner.study.resampling.kfold import KFold


def plan(*words, files=None):
    for name, text in (files or {}).items():
        path = Path("mine", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return Planner([Path("mine")] if files else []).plan(read_overrides(list(words)))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("learner=knnn", "no option 'knnn' for learner. Did you mean 'knn'"),
        ("+experiment=figure12", "Did you mean 'figure_1_2'"),
        ("hydra/launcher=jobilb", "Did you mean 'joblib'"),
        ("lerner=knn", "no key 'lerner'. Did you mean 'learner'"),
        ("+sed=1", "Did you mean 'seed'"),
        ("folds=5", "Did you mean 'estimator.folds'"),
        ("estimator.fold=5", "no key estimator.fold for estimator=auto. Did you mean 'folds'"),
        ("+learner.criterium=gini", "Did you mean 'criterion'"),
        ("++family.value=[1]", "Did you mean 'values'"),
        ("estimator.resamples=5", "It belongs to estimator=bootstrap"),
        ("learner.criterion=gin", "cannot be 'gin'. Did you mean 'gini'"),
        ("estimator.folds=1", "estimator.folds cannot be 1. .*greater than or equal to 2"),
        ("estimator.folds=2.5", "estimator.folds cannot be 2.5"),
        ("seed=-1", "seed cannot be -1"),
        ("seed=true", "seed cannot be true"),
        ("n_jobs=0", "n_jobs cannot be 0"),
        ("learner=knn family=depth", "no family 'depth' for learner=knn.*neighbours"),
        ("family.values=[0,3]", "cannot hold 0.*whole numbers from 1 up"),
        ("family.values=[2.5]", "cannot hold 2.5"),
        ("family.values=[nan]", "cannot hold nan"),
        ("learner=search learner.min_leaf=3", "Give it to a candidate.*_option_:tree,min_leaf"),
        ("family.values=[]", "is empty"),
        ("family=confidence family.values=[0.9]", "to 0.5"),
        ("family.values=1,2", r"Add -m.*family.values=\[1,2\]"),
        ("learner=tree,knn", "Add -m"),
        ("data=file", "data.path needs a value"),
        ("data.target=y", "data.path needs a value"),
        ("a.csv b.csv", "One run reads one file"),
        ("seed=${nothing}", "nothing"),
        ("~estimator.fold", "no estimator.fold to remove"),
        ("learner=committee learner.members=[../data/wine]", "no option '../data/wine'"),
        ("~learner", "Pick an option for learner"),
        ("seed.x=1", "seed cannot be"),
        ("learner._target_=nowhere.Learner", "Cannot import 'nowhere.Learner'"),
        ("learner._target_=pathlib.Path", "not a complete Learner"),
        ("learner=committee learner.members=[tree,knnn]", "Did you mean 'knn'"),
    ],
)
def test_a_mistake_gets_a_short_message_with_the_cure(words, message):
    with pytest.raises(BestkError, match=message) as refusal:
        plan(*words.split())
    assert len(str(refusal.value)) < 500


@pytest.mark.parametrize(
    "name",
    ["été à Nîmes", "a,b", "[x]", "p (kg) [1]", "1.10", "007", "yes", "null", "${oc.env:HOME}", "${", "???", "a=b#&~"],
)
def test_names_need_no_quotes(name):
    source = plan(f"./{name}.csv", f"data.target={name}").source
    assert (source.path, source.target) == (f"./{name}.csv", name)


def test_every_key_of_a_file_that_holds_names_is_read_as_text():
    hints = typing.get_type_hints(File)
    named = {field.name for field in dataclasses.fields(File) if "str" in str(hints[field.name]).split("Literal")[0]}
    assert named <= TEXT_KEYS | TEXT_LIST_KEYS


@pytest.mark.slow
def test_each_option_builds_and_its_stored_config_builds_the_same():
    needs_more = {"file": ["a.csv"], "costs": ["loss.matrix={a:{b:2}}"]}
    for group in default_options().keys() - {"family", "experiment"}:
        for option in options_in([BUILT_IN], group).keys() - {"finite"}:
            job = plan(f"{group}={option}", *needs_more.get(option, ()))
            Path("stored.yaml").write_text(write_yaml(job.config), "utf-8")
            again = build_job(read_yaml(Path("stored.yaml")), {}, Builder())
            assert (again.source, again.design.estimator, again.config) == (
                job.source,
                job.design.estimator,
                job.config,
            )
            assert "runner." not in Path("stored.yaml").read_text("utf-8"), "a module path would tie up a later release"


def test_a_number_in_a_dotted_key_is_an_index_or_the_same_label_as_in_a_mapping():
    job = plan(
        "a.csv", "data.ignore=[a,b]", "data.ignore.1=c", "loss=costs", "loss.matrix={1:{0:5,2:3}}", "loss.matrix.1.0=7"
    )
    assert (job.source.ignore, job.config["loss"]["matrix"]) == (("a", "c"), {1: {0: 7, 2: 3}})


def test_the_family_is_the_learners_own_unless_given():
    assert plan("learner=c45").options["family"] == "confidence"
    assert plan("family=depth", "family.values=3").design.candidates[0].learner.family == Family("depth", (3,))


def candidates(text, files=None):
    return [
        each.learner for each in plan("learner=search", f"learner.candidates={text}", files=files).design.candidates
    ]


@pytest.mark.parametrize("family", ["depth", "{name: depth, values: [1, 2]}"])
def test_a_candidates_mapping_changes_only_its_own_keys(family):
    files = {"learner/shallow.yaml": f"defaults: [tree]\nfamily: {family}"}
    same, other = candidates("[{_option_:shallow,family:[{values:[3]},{name:leaves}]}]", files)
    assert (same.family, other.family) == (Family("depth", (3,)), Family("leaves"))


def test_a_grid_may_vary_an_argument_of_an_estimator():
    files = {
        "learner/mine.yaml": "defaults: [sklearn]\nestimator: {tol: 0.5}",
        "learner/wide.yaml": "defaults: [search]\ncandidates: [{_option_: mine, estimator: [{max_iter: 5}, {tol: 1}]}]",
    }
    first, second = (each.learner.estimator for each in plan("learner=wide", files=files).design.candidates)
    logistic = {"_target_": "sklearn.linear_model.LogisticRegression"}
    assert (first, second) == (logistic | {"tol": 0.5, "max_iter": 5}, logistic | {"tol": 1})


def test_the_file_of_a_candidate_or_a_member_is_interpolated(monkeypatch):
    monkeypatch.setenv("CRITERION", "entropy")
    files = {"learner/mine.yaml": "defaults: [tree]\ncriterion: ${oc.env:CRITERION}\nmin_leaf: ${data.rows}"}
    alone = plan("learner=mine", files=files).design.candidates[0].learner
    candidate, committee = candidates("[mine,{_option_:committee,members:[mine,lda]}]", files)
    assert alone.criterion == "entropy" and candidate == alone == committee.members[0]


@pytest.mark.parametrize(
    ("hint", "value"),
    [("list[int]", "[1,2]"), ("Sequence[int]", "[1,2]"), ("tuple[tuple[int, int], ...]", "[[1,2],[3,4]]")],
)
def test_a_list_is_no_grid_where_the_setting_takes_it(hint, value, monkeypatch):
    Path("listing.py").write_text(
        "from collections.abc import Sequence\nfrom dataclasses import dataclass\nfrom learners.lda import Lda\n"
        f"@dataclass(frozen=True, kw_only=True)\nclass Mine(Lda):\n    sizes: {hint}"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "listing", raising=False)
    job = plan("learner=search", f"learner.candidates=[{{_target_:listing.Mine,sizes:[{value},{value}]}}]")
    assert len(job.design.candidates) == 2
    assert build_job(job.config | {"family": None}, {}, Builder()).config == job.config


def test_the_command_plans_the_same_job_again():
    job = plan("it's (1).csv", "data.target=a b", "+experiment=small_tree", "seed=3")
    assert plan(*shlex.split(job.command)[1:]).config == job.config


@pytest.mark.parametrize("name", ["learner/tree.yaml", "learner/tree.yml"])
def test_a_users_file_takes_the_place_of_a_built_in_one(name):
    job = plan(files={name: "_target_: learners.tree.learner.Tree\nmin_leaf: 7"})
    assert job.design.candidates[0].learner.min_leaf == 7


@pytest.mark.parametrize("defaults", ["[{learner: c45}, _self_]", "[{override learner: c45}]"])
def test_a_users_root_config_lies_between_the_built_in_one_and_the_experiment(defaults):
    files = {"config.yaml": f"defaults: {defaults}\nseed: 4\nn_jobs: 1", "experiment/mine.yaml": "seed: 5"}
    job = plan("experiment=mine", files=files)
    assert (job.options["learner"], job.design.seed, job.n_jobs) == ("c45", 5, 1)
    assert plan("experiment=mine", "seed=6", files=files).design.seed == 6


def test_a_file_on_the_command_line_keeps_the_rest_of_a_users_data_option():
    files = {
        "data/churn.yaml": "defaults: [file]\npath: old.csv\ntarget: no",
        "experiment/churn.yaml": "defaults: [{override /data: churn}]\ntracking: {experiment: 'on ${data.target}'}",
    }
    job = plan("new.csv", "experiment=churn", files=files)
    assert (job.source.path, job.source.target, job.tracker.experiment) == ("new.csv", "no", "on no")


@pytest.mark.parametrize(
    ("name", "text", "stored"),
    [
        ("data/mine", "path: a.csv\ntarget: y", {"_option_": "file", "path": "a.csv", "target": "y"}),
        ("data/wine", "# @package _global_\ndata: {path: a.csv}", {"_option_": "file", "path": "a.csv"}),
        ("data/led", "rows: 50", {"_option_": "led", "rows": 50, "flip": 0.1}),
        ("estimator/five", "folds: 5", {"_option_": "auto", "folds": 5}),
        ("estimator/few", "resamples: 5", {"_option_": "bootstrap", "resamples": 5}),
        ("learner/forest", "min_leaf: 3", {"_option_": "forest", "min_leaf": 3}),
        ("learner/c45", "defaults: [c45]\nmin_leaf: 3", {"_option_": "c45", "min_leaf": 3}),
    ],
)
def test_an_option_file_need_not_name_its_class(name, text, stored):
    group, option = name.split("/")
    files = {f"{name}.yaml": text, "experiment/e.yaml": f"defaults: [{{override /{group}: {option}}}]"}
    for word in (f"{group}={option}", "experiment=e"):
        assert stored.items() <= plan(word, files=files).config[group].items()


def test_an_option_file_that_fits_several_learners_is_not_guessed_at():
    with pytest.raises(BestkError, match=r"learner=my_forest does not say what it is.*Did you mean 'forest'"):
        plan("learner=my_forest", files={"learner/my_forest.yaml": "min_leaf: 3"})


@pytest.mark.parametrize("name", ["experiment/e.yaml", "config.yaml"])
@pytest.mark.parametrize(
    "text",
    [
        "# @package _global_\ndefaults: [{override /learner: knn}, _self_]",
        "defaults: [{override learner: knn}]",
        "defaults: [{/learner: knn}]",
        "defaults: [_self_, {learner: knn}]",
        "learner: knn",
    ],
)
def test_every_way_to_pick_an_option_yields_to_the_command_line(name, text):
    files = {"experiment/e.yaml": "seed: 1", name: text}
    assert plan("experiment=e", files=files).config["learner"]["_option_"] == "knn"
    assert plan("experiment=e", "learner=lda", files=files).config["learner"]["_option_"] == "lda"


def test_a_pick_on_the_command_line_sheds_what_the_files_set_for_another_option():
    text = "data: {path: a.csv, target: y}\nestimator: {folds: 5}\nlearner: {min_leaf: 4}\ntracking: {experiment: x}"
    job = plan("data=wine", "estimator=bootstrap", "learner=forest", "tracking=none", files={"config.yaml": text})
    assert (
        job.config
        == plan("data=wine", "estimator=bootstrap", "learner=forest", "learner.min_leaf=4", "tracking=none").config
    )
    with pytest.raises(BestkError, match="It belongs to estimator=auto or kfold"):
        plan("estimator=bootstrap", "estimator.folds=5", files={"config.yaml": text})
    with pytest.raises(BestkError, match=r"no key estimator\.fold "):
        plan("estimator=bootstrap", files={"config.yaml": "estimator: {fold: 5}"})


@pytest.mark.parametrize("named", ["_option_: lda", "_target_: learners.majority.Majority"])
def test_a_pick_on_the_command_line_outlasts_a_class_named_in_place(named):
    assert plan("learner=knn", files={"config.yaml": f"learner: {{{named}}}"}).config == plan("learner=knn").config


def test_a_root_config_may_extend_the_built_in_one_by_name():
    assert plan(files={"config.yaml": "defaults: [config, {override data: wine}]"}).options["data"] == "wine"


def test_a_users_variables_and_hydras_own_are_interpolated():
    files = {"config.yaml": "folder: tables\ndata: {path: '${hydra:runtime.cwd}/${folder}/a.csv'}"}
    assert plan(files=files).source.path == f"{Path.cwd()}/tables/a.csv"
    with pytest.raises(BestkError, match="no key 'sed'"):
        plan("sed=1", files=files)


def test_a_class_named_in_place_sheds_the_keys_of_the_default_option():
    job = plan("experiment=own", files={"experiment/own.yaml": "learner: {_target_: learners.majority.Majority}"})
    assert job.options["learner"] == "Majority"


def test_a_run_folder_serves_as_a_config_folder():
    job = plan("a.csv", "data.target=y", "learner=knn", "estimator=holdout", "seed=4")
    again = plan(files={"config.yaml": write_yaml(job.config)})
    assert (again.config, again.options) == (job.config, job.options)


def test_an_estimator_named_by_the_user_is_explicit():
    assert plan("estimator=kfold").design.estimator == KFold()
    assert plan("estimator.folds=4").design.estimator == AutomaticEstimator(folds=4)


def test_kfold_gives_way_to_time_where_a_file_picked_it_and_not_where_it_was_typed():
    files = {"config.yaml": "defaults: [{estimator: kfold}]\nestimator: {folds: 4}"}
    job = plan("a.csv", "data.time=day", files=files)
    assert (job.design.estimator, job.options["estimator"]) == (AutomaticEstimator(folds=4), "auto")
    assert plan("a.csv", files=files).design.estimator == KFold(folds=4)
    assert plan("a.csv", "data.time=day", "estimator=kfold", files=files).design.estimator == KFold(folds=4)


def test_a_users_root_config_may_pick_an_experiment_a_launcher_and_a_group_of_their_own():
    root = "defaults: [{experiment: small_tree}, {override hydra/launcher: joblib}, {site: north}, _self_]\n"
    files = {"config.yaml": root + "seed: ${site.seed}", "site/north.yaml": "seed: 3", "site/south.yaml": "seed: 4"}
    assert (plan(files=files).options["selection"], plan(files=files).design.seed) == ("one_se", 3)
    assert plan("site=south", files=files).design.seed == 4


def test_hydra_is_used_through_its_public_names():
    sources = "".join(path.read_text("utf-8") for path in Path(runner.__file__).parent.rglob("*.py"))
    assert not re.findall(r"(?:hydra|omegaconf)\S*\._(?!target_|_)\w+|\._get_\w+", sources)


def test_a_folder_that_was_not_named_is_ignored_but_pointed_out():
    plan(files={"config.yaml": "seed: 9", "experiment/churn.yaml": "seed: 8"})
    Path("mine").rename("conf")
    assert plan().design.seed == 0
    with pytest.raises(BestkError, match="add --config-dir conf"):
        plan("experiment=churn")


def test_a_password_reaches_the_tracker_alone(monkeypatch):
    uri = "postgresql://me:s3cr=et,(1)@127.0.0.1/runs"
    job = plan(f"tracking.uri={uri}")
    monkeypatch.setenv("TEAM_URI", uri)
    assert job.tracker.uri == plan("tracking.uri=${oc.env:TEAM_URI}").tracker.uri == uri
    assert "s3cr" not in repr(job)
    with pytest.raises(BestkError) as refusal:
        plan(f"tracking.timeout={uri}")
    assert "s3cr" not in str(refusal.value)
