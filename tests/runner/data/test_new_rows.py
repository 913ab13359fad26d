"""New rows are read as training was, and what the model cannot use in them is told."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from runner.data.new_rows import NewRows
from runner.data.sources import File

NAN = np.nan


@pytest.fixture
def apply(read_column, tmp_path):
    """The values of x in new rows and the warnings, for a model that learnt from these cells."""

    def apply(trained, new, is_format_1=False, **options):
        dataset = read_column(trained, ignore=("other",), **options)
        spelling = {key: value for key, value in dataset.spelling.items() if not is_format_1 or key != "ranges"}
        (tmp_path / "new.csv").write_text("id,X\n" + "".join(f'r,"{cell}"\n' for cell in new), "utf-8")
        reader = NewRows(dataset.table.schema, spelling, {})
        return np.concatenate([rows.columns[0] for _, rows in reader.chunks(tmp_path / "new.csv")]), reader.warnings

    return apply


def amounts(form="{}"):
    return [form.format(row * 7 % 40 + 0.5) for row in range(60)]


@pytest.mark.parametrize(
    ("trained", "new", "expected", "warning"),
    [
        (amounts("{}%"), ["5", "0.5"], [0.05, 0.005], "5 is read as 5%"),
        (amounts("{}%"), ["0.05", "0.1"], [0.05, 0.1], "0.05 is read as 5%"),
        (amounts(), ["5%", "10%"], [5, 10], "5% is read as 5"),
        (amounts("{}%"), ["5%", "10"], [0.05, NAN], "'10' in row 2"),
        (amounts("{} kg"), ["5 kg", "5", "5 lb"], [5, 5, NAN], "'5 lb' in row 3"),
        (amounts("${}"), ["$5", "€5"], [5, NAN], "'€5' in row 2"),
        (amounts(), ["", "NA"], [NAN, NAN], "'x', where every row is empty"),
        (["u", "v"] * 9, ["", "?"], [NAN, NAN], "'x', where every row is empty"),
        (amounts(), ["45", "400", "-300"], [45, 400, -300], "0.5 to 39.5, in 2 rows: '400' in row 2 (line 3), '-300'"),
    ],
)
def test_what_differs_from_training_is_told(apply, trained, new, expected, warning):
    values, (said,) = apply(trained, new)
    np.testing.assert_allclose(values, expected)
    assert warning in said


def test_the_model_remembers_what_means_missing(apply):
    values, warnings = apply([*amounts(), "-200"], ["-200.0", "3", "refused"], missing=(-200, "refused"))
    np.testing.assert_array_equal(values, [NAN, 3, NAN])
    assert not warnings


def test_a_model_of_format_1_reads_as_it_learnt(apply):
    np.testing.assert_array_equal(apply(amounts(), ["<2", "5%", "900"], is_format_1=True)[0], [NAN, 0.05, 900])
    assert not apply(amounts(), ["900"], is_format_1=True)[1]
    assert np.isnan(apply(["2020-01-31", "2020-02-01"] * 9, ["Jan-20", "2020-01-31"], is_format_1=True)[0][0])


def test_labelled_codes_take_the_type_of_training_whichever_of_them_occur(tmp_path):
    frame = pd.DataFrame({"scale": np.arange(30.0) % 7 + 1, "kind": np.arange(30.0) % 3, "y": list("aabab" * 6)})
    labels = {"scale": {1: "never", 7: "always"}, "kind": {0: "u", 1: "v"}}
    for name, rows in ("train", frame), ("new", frame.iloc[[14]]):
        pyreadstat.write_dta(rows, tmp_path / name, variable_value_labels=labels)
    dataset = File(path=str(tmp_path / "train"), target="y").load(0)
    ((_, rows),) = NewRows(dataset.table.schema, dataset.spelling, {}).chunks(tmp_path / "new")
    np.testing.assert_array_equal(np.ravel(rows.columns), dataset.table.x[14])
