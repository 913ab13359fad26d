import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.core.errors import BestkError
from runner.report.verdict import verdict
from runner.results.record_file import read_identity, read_record, store_run_id
from runner.results.thinning import MOST_POINTS, thinned
from runner.tracking import content
from runner.tracking.curves import curve_metrics
from runner.tracking.run_name import run_name
from tests.format_1.project import unpacked
from tests.runs import a_record, a_run, curve_of


def places_in(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value[:1]):
        yield [key]
        if isinstance(item, dict | list):
            yield from ([key, *place] for place in places_in(item))


def edited(record, place, value):
    holder = record = copy.deepcopy(record)
    for key in place[:-1]:
        holder = holder[key]
    if value is ...:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    return record


@pytest.mark.parametrize("value", [..., None, "1", 7, [], {}])
def test_any_edited_entry_gives_a_message_or_a_record_that_can_be_used(tmp_path, value):
    sound = a_record()
    (tmp_path / "result.json").write_text(json.dumps(sound))
    assert read_record(tmp_path)["curve"] == sound["curve"]
    for place in places_in(sound):
        (tmp_path / "result.json").write_text(json.dumps(edited(sound, place, value)))
        try:
            record = read_record(tmp_path)
        except BestkError as error:
            assert "result.json" in str(error) and "\n" not in str(error)
        else:
            assert verdict(record) and content.single_metrics(record) and run_name(record, [], True)
            list(curve_metrics(record))


def test_the_message_names_the_entry(tmp_path):
    (tmp_path / "result.json").write_text(json.dumps(edited(a_record(), ["curve", 1, "se"], "0.1")))
    with pytest.raises(BestkError, match=r"damaged: curve\.1\.se should be a valid number"):
        read_record(tmp_path)


@given(st.integers(1, 6000), st.data())
def test_thinning_keeps_the_simple_end_and_every_landmark(length, data):
    chosen, least, simplest, most_complex = (data.draw(st.integers(1, length)) for _ in range(4))
    record = {
        "curve": curve_of(length),
        "chosen": {"k": chosen},
        "flat_region": {"simplest": simplest, "most_complex": most_complex},
    }
    record["curve"][least - 1]["estimated"] = 0.01
    ks = [point["k"] for point in thinned(record)["curve"]]
    assert ks == sorted(set(ks)) and len(ks) <= MOST_POINTS and len(record["curve"]) == length
    whole = range(1, 1 + (length if length <= MOST_POINTS else MOST_POINTS // 2))
    assert {*whole, chosen, least, simplest, most_complex, length} <= set(ks)


def test_a_long_curve_is_thinned_in_result_json_and_whole_in_curve_csv(tmp_path):
    folder = a_run(tmp_path, a_record(curve=curve_of(5000)))
    assert (folder / "result.json").stat().st_size < 200_000
    assert len((folder / "curve.csv").read_text().splitlines()) == 1 + 5000


def test_format_1_is_read_as_todays_and_stays_format_1_when_it_gets_an_id(tmp_path):
    (folder,) = unpacked(tmp_path).glob("outputs/*_lda_*")
    stored = json.loads((folder / "result.json").read_bytes()) | {"curve": curve_of(5000)}
    stored["chosen"]["k"] = 4000
    (folder / "result.json").write_text(json.dumps(stored))
    store_run_id(folder, "abc")
    assert json.loads((folder / "result.json").read_bytes()) == stored | {"mlflow_run_id": "abc"}
    record = read_record(folder)
    assert record["chosen"]["learner"] == "lda" and len(record["curve"]) <= MOST_POINTS


def test_a_record_that_an_editor_has_sorted_is_still_identified(tmp_path):
    folder = a_run(tmp_path, a_record(mlflow_run_id="abc"))
    identity = read_identity(folder)
    (folder / "result.json").write_text(json.dumps(read_record(folder), sort_keys=True))
    assert read_identity(folder) == identity and identity.mlflow_run_id == "abc"
