import re
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import bestk
from runner.report.files import write_reports
from runner.report.score_charts import score_charts
from runner.result import Result
from tests.runner.report.records import class_scores, known_population, model_of, ranking_record, record_of, stump

NASTY = '"><script>alert(1)</script><img src=x>{{7*7}}\x1b'


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def written(folder, record, outline):
    write_reports(folder, record, model_of(outline))
    return Page((folder / "report.html").read_text(encoding="utf-8"))


def nasty_record():
    data = {"name": NASTY, "target": NASTY, "numeric": [NASTY], "ignored": {NASTY: NASTY}, "classes": {NASTY: 9}}
    record = record_of(data=data, diagnostics=class_scores([NASTY, "b"]), warnings=[NASTY], importances={NASTY: 1})
    record["run"]["command"] = NASTY
    return record


def test_the_page_is_one_file_with_everything_in_it(tmp_path):
    page = written(tmp_path, known_population(record_of()), stump())
    assert page.links == []
    assert "svg" in page.tags
    facts = ("Chosen k: 4 leaves", "age <= 40 *", "missing cell", "62.5%", "0.789", "ward = b", "200 rows")
    for fact in (*facts, "bestk patients.csv"):
        assert fact in page.text
    assert (tmp_path / "rules.txt").read_text().splitlines()[-2:] == [
        "age <= 40 * -> well (120 rows, 75%)",
        "age > 40 -> ill (80 rows, 88%)",
    ]


@pytest.mark.parametrize("loss", ["hamming", "f1"])
def test_each_label_has_its_tree_whose_leaves_answer_as_the_model_does(loss):
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=300)
    chances = {"fever": np.where(x, 0.9, 0.1), "rash": np.where(x, 0.02, 0.4)}
    frame = pd.DataFrame({"x": x} | {name: np.where(rng.random(300) < p, "yes", "no") for name, p in chances.items()})
    quick = ("estimator.repeats=1", "assessment=none")
    result = bestk.run(f"loss={loss}", *quick, data=frame, target=list(chances), record=False)
    predicted = result.model.predict(pd.DataFrame({"x": [0, 1]}))
    assert predicted["rash"][0] == ("yes" if loss == "f1" else "no")
    for label, rules in zip(chances, result.rules.split("Rules for ")[1:], strict=True):
        assert rules.startswith(label)
        assert set(re.findall(r"-> (yes|no) ", rules)) == set(predicted[label])
        assert f"The tree for {label}" in result._repr_html_()


def test_the_csv_is_the_whole_curve_with_empty_cells_where_k_was_not_fitted(tmp_path):
    record = record_of((17, 5, 1), (None, 1 / 3, 0.5), importances=None, diagnostics=None, stability=None)
    page = written(tmp_path, record, None)
    assert (tmp_path / "curve.csv").read_text().splitlines()[:2] == ["k,apparent,estimated,se", "17,,,"]
    read = pd.read_csv(tmp_path / "curve.csv")
    pd.testing.assert_frame_equal(read, Result(record, model_of(None), None).curve, rtol=1e-14)
    assert "not fitted" in page.text
    assert not (tmp_path / "rules.txt").exists()


def test_users_text_stays_text(tmp_path):
    page = written(tmp_path, nasty_record(), stump(NASTY, NASTY, (NASTY, "b")))
    assert "script" not in page.tags
    assert page.links == []
    assert page.text.count(NASTY[:-1] + r"\x1b") >= 8
    assert "\x1b" not in page.text + (tmp_path / "rules.txt").read_text()


def test_the_precision_recall_line_crosses_the_chart_even_where_nearly_all_are_found_at_once():
    record = ranking_record()
    record["diagnostics"]["curves"][0]["precision_recall"] = [[0.98, 1.0], [1.0, 0.3]]
    line = score_charts(record)[1].chart.series[0]
    assert (line.x[0], line.y[0]) == (0, 1)


def test_a_thousand_classes_give_their_commonest_mistakes(tmp_path):
    record = record_of(diagnostics=class_scores([f"c{index}" for index in range(1000)]))
    assert "c0c133" in written(tmp_path, record, None).text
    assert (tmp_path / "report.html").stat().st_size < 300_000


def test_a_result_shows_itself_and_hands_out_copies():
    result = Result(nasty_record(), model_of(stump()), None)
    page = Page(result._repr_html_())
    assert "svg" in page.tags
    assert not {"html", "body", "script"} & set(page.tags)
    assert "Chosen k: 4 leaves" in repr(result)
    assert "\x1b" not in repr(result)
    result.to_dict()["chosen"]["k"] = 99
    assert result.k == 4


@pytest.mark.parametrize(
    ("to_outputs", "link"),
    [("..", "../sweeps/s%231/report.html"), ("../a:b c", "../a%3Ab%20c/sweeps/s%231/report.html")],
)
def test_a_run_of_a_sweep_links_back_to_its_comparison(tmp_path, to_outputs, link):
    record = record_of()
    record["run"]["sweep"] = "s#1"
    write_reports(tmp_path, record, model_of(None), to_outputs)
    assert Page((tmp_path / "report.html").read_text(encoding="utf-8")).links == [link]


@pytest.mark.slow
def test_reports_are_written_without_importing_matplotlib(tmp_path):
    code = (
        "import pathlib, sys\n"
        "from runner.report.files import write_reports\n"
        "from tests.runner.report.records import model_of, record_of\n"
        "write_reports(pathlib.Path(sys.argv[1]), record_of(), model_of(None))\n"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
