import re
import sqlite3
from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bestk
from learners.core.errors import BestkError
from learners.core.wrapped import innermost
from runner.cli.predict import main
from runner.results.tree_rules.sql import identifier, literal

pytestmark = pytest.mark.filterwarnings("ignore:Column|The model uses")

SIZE, WARD, TOWN, WHEN = 'si"ze', "ward'); DROP TABLE new_rows; --", "town\\ é", "select"
WARDS = ["it's", 'a "b"', "*/ --", "x *"]
TOWNS = [f"t'{number}" for number in range(60)]
CLASSES = np.array(["no'); --", 'y"es', "may\\be"])


def table(n_rows=700, seed=0):
    random = np.random.default_rng(seed)
    size, ward, town = random.normal(size=n_rows), random.integers(4, size=n_rows), random.integers(60, size=n_rows)
    when = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(24 * 900, size=n_rows), "h")
    flag, has_size = random.random(n_rows) < 0.5, random.random(n_rows) > 0.15
    signal = np.where(has_size, size, 1.5) + ward % 2 + 2 * (town % 3 == 0) + flag
    signal += 1.5 * (when.day_of_week > 4) + (when.hour > 15) + 1.5 * (when.month < 4) + (when.year == 2021)
    frame = pd.DataFrame({SIZE: size, WARD: np.take(WARDS, ward), TOWN: np.take(TOWNS, town), WHEN: when, "flag": flag})
    frame[SIZE] = frame[SIZE].where(has_size)
    for name in (WARD, TOWN, WHEN):
        frame[name] = frame[name].mask(random.random(n_rows) < 0.05)
    return frame, signal


@cache
def fitted(task, *options):
    frame, signal = table()
    targets = {
        "two": {"y": signal > 4},
        "three": {"y": CLASSES[np.digitize(signal, [2.5, 4])]},
        "amount": {"y": np.exp(signal / 3)},
        "labels": {"y": signal > 4, 'z"': np.where(signal > 2, "yes", "no")},
    }[task]
    target = list(targets) if task == "labels" else "y"
    quick = ["estimator=holdout", "assessment=none", "n_jobs=1"]
    return bestk.run(*quick, *options, data=frame.assign(**targets), target=target, record=False).model


def selected(query, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("new_rows", database)
        return pd.read_sql(query, database)


def assert_agrees(model, rows):
    cases, predicted = model.to_sql("new_rows"), model.predict(rows)
    pairs = [(cases, predicted)] if isinstance(cases, str) else [(cases[name], predicted[name]) for name in cases]
    for case, expected in pairs:
        found = selected(f"SELECT {case} AS answer FROM new_rows", rows).answer.tolist()
        assert found == (pytest.approx(list(expected), rel=1e-14) if expected.dtype == float else list(expected))


FAMILIES = ["leaves", "depth", "pruned", "min_leaf", "confidence", "reduced_error", "searched"]
LARGE_TREE = ("amount", "family=leaves", "family.values=[150]")
RUNS = [
    LARGE_TREE,
    *(("three", f"family={family}") for family in FAMILIES),
    *(("three", option) for option in ["learner=id3", "learner=c45", "loss=balanced", "loss=log", "loss=f1"]),
    *(("two", f"loss={loss}") for loss in ["brier", "auc", "average_precision", "f1"]),
    ("two", "loss=costs", "loss.cells=[[True,False,5]]"),
    *(("amount", f"loss={loss}") for loss in ["squared", "absolute", "quantile", "poisson", "squared_log"]),
    *(("labels", f"loss={loss}") for loss in ["hamming", "subset", "f1", "log"]),
]


@pytest.mark.parametrize("run", RUNS, ids=" ".join)
def test_sqlite_agrees_row_for_row(run):
    rows = table(500, seed=1)[0]
    rows.loc[::17, [WARD, TOWN]] = "never seen"
    assert_agrees(fitted(*run), rows)


def test_the_tree_that_is_tried_hardest_uses_every_kind_of_test():
    model = fitted(*LARGE_TREE)
    assert innermost(model.predictor).kind == "ranked_levels"
    assert all(part in model.to_sql() for part in ["%w", "'%m'", "'%H'", "%Y", "'t''", '"si""ze"', '"flag"'])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.data())
def test_sqlite_agrees_on_any_rows(data):
    model = fitted(*LARGE_TREE)
    cuts = innermost(model.predictor).inner.threshold
    cells = {
        SIZE: st.floats(-5, 5) | st.sampled_from(cuts[abs(cuts) < 5].tolist()),
        WARD: st.sampled_from([*WARDS, "other"]),
        TOWN: st.sampled_from([*TOWNS, "other"]),
        WHEN: st.integers(1_550_000_000, 1_700_000_000).map(lambda seconds: pd.Timestamp(seconds, unit="s")),
    }
    row = st.fixed_dictionaries({name: st.none() | cell for name, cell in cells.items()} | {"flag": st.booleans()})
    assert_agrees(model, pd.DataFrame(data.draw(st.lists(row, min_size=5, max_size=20))))


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
@settings(max_examples=100, deadline=None, derandomize=True)
def test_any_text_stays_text(text):
    with closing(sqlite3.connect(":memory:")) as database:
        cursor = database.execute(f"SELECT {literal(text)} AS {identifier(text)}")
        assert (cursor.description[0][0], cursor.fetchall()) == (text, [(text,)])


def test_a_rule_is_true_of_its_rows_and_has_one_answer():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("abc"))
    model = bestk.run(data=frame.assign(y=(frame.a > 0) & (frame.b < 0.5)), target="y", record=False).model
    rules, predictions = model.explain(frame), model.predict(frame)
    assert len(set(rules)) >= 3
    for rule in set(rules):
        assert frame.eval(rule.replace(" (or missing)", "")).tolist() == (rules == rule).tolist()
        assert len(set(predictions[rules == rule])) == 1


def test_each_label_has_its_rule():
    rules = fitted("labels", "loss=f1").explain(table(20)[0])
    assert list(rules) == ["y", 'z"'] and rules.y.str.contains(" and ").any()


def test_words_have_rules_but_no_sql():
    random = np.random.default_rng(0)
    is_good = random.random(300) < 0.5
    words = np.char.add("word", random.integers(99, size=(300, 6)).astype(str))
    frame = pd.DataFrame(
        {"note": [" ".join(row) + " good" * int(yes) for row, yes in zip(words, is_good, strict=True)]}
    )
    model = bestk.run("learner=tree", data=frame.assign(y=is_good), target="y", record=False).model
    assert model.explain(frame).tolist() == np.where(is_good, 'note has "good"', 'note lacks "good"').tolist()
    with pytest.raises(BestkError, match='note has "good", and SQL cannot find the words'):
        model.to_sql()


def test_other_models_are_refused():
    with pytest.raises(BestkError, match="Only a single tree has a form in SQL"):
        fitted("two", "learner=lda").to_sql()


def test_the_run_folder_and_the_command_agree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, signal = table(300)
    result = bestk.run("tracking=none", data=frame.assign(y=CLASSES[1 * (signal > 3)]), target="y")
    frame.to_csv("new.csv", index=False)
    assert main(["latest", "new.csv", "--explain", "-o", "out.csv"]) == 0
    written = pd.read_csv("out.csv")
    assert written.rule.tolist() == result.model.explain(frame).tolist()
    found = selected((result.folder / "tree.sql").read_text("utf-8"), frame)
    assert found.prediction.tolist() == written.prediction.tolist()


def test_a_rule_says_each_thing_once():
    rows = table(200, seed=1)[0]
    for rule, size in zip(fitted(*LARGE_TREE).explain(rows), rows[SIZE], strict=True):
        assert max(map(rule.count, [f"{SIZE} <=", f"{SIZE} >", TOWN, WARD, "(weekday)"])) <= 1, rule
        on_size = [part for part in rule.split(" and ") if part.startswith(SIZE)]
        assert len({"missing" in part for part in on_size}) <= 1, rule
        assert not np.isnan(size) or all("missing" in part for part in on_size), rule


@pytest.mark.parametrize("run", [LARGE_TREE, ("three", "learner=id3")], ids=" ".join)
def test_a_rule_is_true_of_its_rows_level(run):
    rows = table(200, seed=1)[0].replace({TOWN: {TOWNS[0]: "never seen"}})
    rules = fitted(*run).explain(rows)
    for rule, town in zip(rules, rows[TOWN], strict=True):
        if found := re.search(re.escape(TOWN) + r" (=|!=|in|not in) \{?((?:t'\d+(?:, )?)+)\}?( \(or missing)?", rule):
            is_listed = town in found[2].split(", ") or bool(found[3] and town not in TOWNS[1:])
            assert is_listed == (found[1] in ("=", "in")), rule
    assert any(TOWN in rule for rule in rules)


def test_sql_does_not_repeat_long_lists_of_levels():
    model = fitted(*LARGE_TREE)
    assert model.to_sql().count("'t''") <= 5 * len(TOWNS)


def test_cases_nest_no_deeper_than_databases_allow(monkeypatch):
    monkeypatch.setattr("runner.results.tree_rules.sql.MOST_NESTED", 2)
    model = fitted(*LARGE_TREE)
    steps = [1 if word == "CASE" else -1 for word in re.findall("CASE|END", model.to_sql())]
    assert np.cumsum(steps).max() == 2
    assert_agrees(model, table(300, seed=1)[0])
