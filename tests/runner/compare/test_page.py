"""The page of a comparison as Chromium shows it."""

import shutil
from pathlib import Path

import pytest

import bestk
from runner.compare.failures import FailedJob
from runner.compare.leaderboard import rank_runs
from runner.compare.output.page import as_page
from tests.commands import write_table
from tests.runner.compare.made_up import FLAT, by_estimator, on_rows, on_tables, run_of

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")]

PHONE = {"width": 390, "height": 844}
LONG = "<b>x_" * 30
TEN_TABLES = {"tree": [0.1, 0.2] * 5, "knn": [0.21, 0.12] * 5, "lda": [0.4] * 10}
ESTIMATORS = [by_estimator(way, (0.5, 0.3, 0.4), (0.5, 0.3, 0.3), seed) for way in ("kfold", "loo") for seed in (0, 1)]


@pytest.fixture(scope="module")
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(viewport=PHONE)
        page.set_default_timeout(30_000)
        yield page


def show(page, runs, failures=()):
    page.set_content(as_page(rank_runs(runs, failures), Path()))
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


def colours(page, selector, label):
    """Each name with the colours that it is given."""
    script = f"marks => marks.map(mark => [{label}, mark.style.color || mark.style.background])"
    return {tuple(pair) for pair in page.eval_on_selector_all(selector, script)}


@pytest.mark.parametrize("named", [[], ["hydra.sweep.dir='my #1 study%'"]], ids=["in outputs", "in a named folder"])
def test_the_links_lead_to_each_run_and_back_after_the_project_is_moved(page, tmp_path, monkeypatch, named):
    (tmp_path / "before").mkdir()
    monkeypatch.chdir(tmp_path / "before")
    write_table("t.csv")
    board = bestk.sweep("learner=tree,lda", "assessment=bbc", "tracking=none", *named, data="t.csv", target="y")
    monkeypatch.chdir(tmp_path)
    moved = Path("before").rename("after").absolute() / board.folder.relative_to(tmp_path / "before")
    page.goto((moved / "report.html").as_uri())
    for learner in ("tree", "lda"):
        page.get_by_role("link", name=learner, exact=True).click()
        assert f"{learner} on t.csv" in page.locator("h1").inner_text()
        page.get_by_role("link", name="compar").click()
        assert page.locator("h1").inner_text() == "Comparison on t.csv"


@pytest.mark.parametrize(
    "runs",
    [
        [run_of(LONG, data={"name": LONG, "target": LONG}), run_of("knn", FLAT * 2)],
        on_tables(TEN_TABLES | {LONG: [0.5] * 10}),
        on_rows({100: 0.3, 200: 0.2}, LONG),
        ESTIMATORS,
    ],
    ids=["models", "tables", "rows", "estimators"],
)
def test_a_phone_shows_the_recommendation_first_and_never_scrolls_sideways(page, runs):
    show(page, runs, [FailedJob(f"learner={LONG}", f"It broke on {LONG}.")])
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.get_by_text("Recommendation").bounding_box()["y"] < PHONE["height"] / 2
    assert page.locator(".failures li").inner_text() == f"learner={LONG}: It broke on {LONG}."


def test_bias_scatter_and_regret_show_on_a_phone_without_scrolling(page):
    show(page, ESTIMATORS)
    for heading in ("bias", "scatter", "regret"):
        box = page.get_by_role("columnheader", name=heading).bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]


def test_a_learner_keeps_its_colour_whatever_its_rank(page):
    show(page, on_tables(TEN_TABLES))
    name = "mark.parentElement.textContent"
    in_tables, in_charts = colours(page, ".swatch", name), colours(page, ".key:not(.fixed) i", name)
    assert in_tables == in_charts and len(in_tables) == len(dict(in_tables)) == len(set(dict(in_tables).values())) == 3
    dots = page.eval_on_selector_all(".ranks circle", "dots => dots.map(dot => getComputedStyle(dot).fill)")
    assert list(zip(TEN_TABLES, dots, strict=True)) == [(name, dict(in_tables)[name]) for name in TEN_TABLES]


def test_the_bar_of_the_diagram_spans_just_the_learners_that_cannot_be_told_apart(page):
    show(page, on_tables(TEN_TABLES))
    bar = page.locator(".ranks .tie").bounding_box()
    middles = {name: page.locator(".ranks").get_by_text(name, exact=True).bounding_box() for name in TEN_TABLES}
    spanned = [name for name, box in middles.items() if 0 < box["y"] + box["height"] / 2 - bar["y"] < bar["height"]]
    assert spanned == ["tree", "knn"]


def test_measures_of_k_do_not_share_an_axis(page):
    show(page, [run_of("tree"), run_of("id3", FLAT * 1.1), run_of("lda", FLAT * 2, measure="shrinkage")])
    charts = [chart.locator(".key:not(.fixed)").all_inner_texts() for chart in page.locator(".chart").all()]
    assert charts == [["tree", "id3"], ["lda"]]


def test_a_learning_curve_draws_the_error_and_k_against_rows_and_can_be_read(page):
    show(page, on_rows({100: 0.3, 200: 0.2}))
    error, k = page.locator("section").first.locator(".chart").all()
    assert k.locator(".reading:visible").inner_text().split() == ["200", "rows", "4", "leaves"]
    error.get_by_role("radio").first.click()
    assert error.locator(".reading:visible").inner_text().split() == ["100", "rows", "30.0%"]
