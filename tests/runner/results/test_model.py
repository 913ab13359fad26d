import json
import shutil

import numpy as np
import pandas as pd
import pytest

from learners.core.errors import BestkError
from learners.core.loss import CostLoss, LogLoss
from learners.store.folder import DESCRIPTION
from runner.results import model as model_module
from runner.results.model import Model
from tests.models import grown_model, patients


@pytest.fixture(scope="module")
def model():
    return grown_model(patients())


@pytest.mark.parametrize("labels", [[30, 2, -1], [True, False, False], [0.5, 1.5, 1.5], ["10", "9", "None"]])
def test_predictions_are_the_users_own_labels(labels, tmp_path):
    frame = patients()
    frame["y"] = frame.y.map(dict(zip(["None", "Mild", "Severe"], labels, strict=True)))
    grown_model(frame).save(tmp_path)
    loaded = Model.load(tmp_path)
    assert list(map(repr, loaded.predict(frame).tolist())) == list(map(repr, frame.y.tolist()))
    assert list(loaded.predict_proba(frame)) == sorted(set(labels))


def test_columns_are_matched_by_name_and_read_with_the_learnt_types(model, tmp_path):
    frame = patients()
    frame.to_csv(tmp_path / "rows.csv", index=False, sep=";", decimal=",", date_format="%d/%m/%Y")
    frame.to_excel(tmp_path / "rows.xlsx", index=False)
    respelt = frame.assign(ward=frame.ward.astype(float), smokes=frame.smokes.astype(str).str.upper())
    for rows in (
        frame.iloc[:, ::-1].assign(extra=1).rename(columns=str.upper),
        frame.convert_dtypes(),
        frame.astype(str),
        frame.set_index("weight"),
        frame.to_dict("records"),
        frame[model.column_names].to_numpy(),
        respelt,
        tmp_path / "rows.csv",
        str(tmp_path / "rows.xlsx"),
    ):
        assert model.predict(rows).tolist() == frame.y.tolist()
    assert model.predict(frame.iloc[3]).tolist() == [frame.y[3]]
    assert model.predict(frame[:0]).tolist() == []


def test_blocks_change_nothing(model, monkeypatch):
    monkeypatch.setattr(model_module, "BLOCK_CELLS", 35)
    assert model.predict(patients()).tolist() == patients().y.tolist()


def test_what_the_model_cannot_use_counts_as_missing(model):
    frame = patients().astype(object)
    frame.loc[::2, ["ward", "weight"]] = None
    expected = model.predict_proba(frame)
    frame.loc[::2, "ward"], frame.loc[0, "weight"], frame.loc[2, "weight"] = "99", "heavy", np.inf
    with pytest.warns(UserWarning) as caught:
        pd.testing.assert_frame_equal(model.predict_proba(frame), expected)
    assert "'heavy' in row 1" in str(caught[0].message)
    assert "never saw in 45 rows, such as '99'" in str(caught[1].message)


def test_what_pandas_did_to_the_categories_is_told(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("country,code,y\n" + "NA,07,a\nFR,7,a\nNA,7,b\nFR,07,b\nFR,8,a\n" * 3)
    with pytest.warns(UserWarning, match="keep_default_na") as caught:
        grown_model(path).predict(pd.read_csv(path))
    assert "the number 7, which fits several" in str(caught[0].message)
    assert "the category 'NA'" in str(caught[1].message)


def test_rows_of_a_file_that_get_no_answer_are_told(model, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text(patients().to_csv(index=False).replace("\n0005", "\n,,,,,\n0005"))
    with pytest.warns(UserWarning, match="Skipped 1 blank row"):
        assert model.predict(path).tolist() == patients().y.tolist()


def test_a_missing_column_is_named(model):
    with pytest.raises(BestkError, match=r"lacks 2 columns.*'weight', 'ward'.*Did you mean 'wieght'"):
        model.predict(patients().rename(columns={"weight": "wieght"}).drop(columns="ward"))


def test_probabilities_and_ranking_agree_with_the_decision():
    frame = pd.DataFrame({"x": 1.5, "y": list("aaaaabbbcc")}, index=list("qrstuvwxyz"))
    model = grown_model(frame, duplicates="independent")
    assert model.predict_proba(frame).loc["s"].to_dict() == pytest.approx({"a": 0.5, "b": 0.3, "c": 0.2})
    assert model.rank(frame).loc["s"].tolist() == ["a", "b", "c"]
    costs = (1 - np.eye(3)) * [[10 if label == "c" else 1] for label in model.schema.target.labels]
    wary = Model(model.schema, CostLoss("costs", costs), model.predictor)
    assert (wary.predict(frame)[0], wary.rank(frame).loc["s"].tolist()) == ("c", ["c", "a", "b"])


def test_regression_has_values_and_no_classes(tmp_path):
    frame = patients().assign(y=np.random.default_rng(1).normal(size=90))
    grown_model(frame).save(tmp_path)
    np.testing.assert_allclose(Model.load(tmp_path).predict(frame), frame.y)
    with pytest.raises(BestkError, match="no class probabilities"):
        Model.load(tmp_path).predict_proba(frame)


def test_a_moved_model_keeps_its_loss(model, tmp_path):
    Model(model.schema, LogLoss(), model.predictor, model.spelling).save(tmp_path / "here")
    loaded = Model.load(shutil.move(tmp_path / "here", tmp_path / "there"))
    assert (loaded.schema, loaded.loss, loaded.spelling) == (model.schema, LogLoss(), model.spelling)


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-9], lambda text: "[]", lambda text: text.replace("Mild", "Mold"), lambda text: ""]
)
def test_a_damaged_description_is_refused(model, tmp_path, damage):
    model.save(tmp_path)
    (tmp_path / DESCRIPTION).write_text(damage((tmp_path / DESCRIPTION).read_text()))
    with pytest.raises(BestkError, match="is damaged"):
        Model.load(tmp_path)


def test_a_sound_description_of_another_model_is_refused(model, tmp_path):
    other = grown_model(patients()[["smokes", "y"]])
    Model(other.schema, other.loss, model.predictor).save(tmp_path)
    with pytest.raises(BestkError, match="is damaged"):
        Model.load(tmp_path)


def test_a_newer_format_is_refused(model, tmp_path):
    model.save(tmp_path)
    (tmp_path / DESCRIPTION).write_text(json.dumps({"format": 3}))
    with pytest.raises(BestkError, match=r"newer format 3.*Upgrade"):
        Model.load(tmp_path)
