"""The page as Chromium shows it."""

import shutil
from itertools import pairwise

import pytest

from learners.core.schema import Column
from runner.report.drawing import TreeView
from runner.report.page import notebook_html, report_page
from tests.runner.report.records import (
    class_scores,
    labels_record,
    long_record,
    prices_record,
    ranking_record,
    record_of,
    schema_of,
    stump,
)

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")]

DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
QUESTION = "All things considered, how satisfied were you with the price of the product that you bought last year?"
# As MLflow previews an artifact.
PREVIEW = "html => document.querySelector('iframe').src = URL.createObjectURL(new Blob([html], {type: 'text/html'}))"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser):
    def opened(html, device):
        page = browser.new_page(**device)
        page.set_default_timeout(20_000)
        page.set_content(html)
        return page

    yield opened
    for context in browser.contexts:
        context.close()


def reading(chart):
    return " ".join(chart.locator(".reading:visible").inner_text().split())


def long_names():
    column = Column("x_" * 90, tuple(f"level {index}" for index in range(400)))
    test = f"in {{{', '.join(column.levels)}}}"
    outline = stump(f"{column.name} {test}", f"{column.name} not {test} *", (QUESTION, "y" * 200))
    record = record_of(
        data={"name": "n" * 200, "target": QUESTION, "numeric": [QUESTION, column.name]},
        importances={QUESTION: 0.6, column.name: 0.4},
        diagnostics=class_scores([QUESTION, "y" * 200]),
    )
    return record, [TreeView(outline, schema_of(column))]


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_first_screen_holds_the_three_answers_and_nothing_spills_sideways(show, device):
    many = record_of(diagnostics=class_scores([f"class {index}" for index in range(20)]))
    page, screen = show("", device), device["viewport"]
    for record, trees in [
        long_names(),
        *((each, []) for each in (prices_record(), ranking_record(), labels_record(), many)),
    ]:
        page.set_content(report_page(record, trees))
        boxes = [answer.bounding_box() for answer in page.locator(".answer").all()]
        assert len(boxes) == 3
        assert max(box["y"] + box["height"] for box in boxes) <= screen["height"]
        assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]


def test_a_plain_run_folds_what_only_a_statistician_asks_for(show):
    record = ranking_record()
    page = show(report_page(record, []), DESKTOP)
    assert page.get_by_role("heading", name="ROC curve").is_visible()
    page.set_content(report_page(record | {"loss": "zero_one"}, []))
    shown = page.locator("body").inner_text()
    assert "confusion matrix" in shown
    assert not any(term in shown for term in ("ROC", "Brier", "bootstrap", "Stability"))


def test_any_k_is_read_by_pointer_and_by_keyboard(show):
    page = show(report_page(record_of(), []), DESKTOP)
    assert reading(page) == "4 leaves 30.0% ± 2.0% 15.0%"
    page.locator(".plot").scroll_into_view_if_needed()
    plot = page.locator(".plot").bounding_box()
    page.mouse.move(plot["x"] + plot["width"] * 7 / 15, plot["y"] + 50)
    assert reading(page) == "8 leaves 31.0% ± 2.0% 15.5%"
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    assert reading(page).startswith("2 leaves 31.0%")


def test_on_a_phone_the_curve_is_legible_and_a_finger_reaches_every_k(show):
    page = show(report_page(long_record(900), []), PHONE)
    ticks = page.locator(".plot text").evaluate_all("texts => texts.map(text => text.getBoundingClientRect().toJSON())")
    assert all(tick["height"] >= 12 and tick["left"] >= 0 and tick["right"] <= 390 for tick in ticks)
    lowest = sorted((tick for tick in ticks if tick["top"] == ticks[-1]["top"]), key=lambda tick: tick["left"])
    assert all(one["right"] < other["left"] for one, other in pairwise(lowest))
    page.locator(".plot").scroll_into_view_if_needed()
    plot = page.locator(".plot").bounding_box()
    page.touchscreen.tap(plot["x"] + 0.8 * plot["width"], plot["y"] + 50)
    k = int(reading(page).split()[0])
    assert 180 < k < 300  # 900 ** 0.8 is 231
    page.locator(".reading:visible label").last.tap()
    assert reading(page).startswith(f"{k + 1} leaves")


def test_each_chart_of_a_page_is_read_on_its_own(show):
    page = show("".join(notebook_html(ranking_record(), []) for _ in range(2)), DESKTOP)
    page.get_by_text("On rows that were held out", exact=True).first.click()
    curve, roc, *_, other_curve = page.locator(".chart:visible").all()
    roc.locator("input").first.click()
    page.mouse.move(0, 0)
    curve.locator(".reading:visible label").last.click()
    assert reading(roc) == "0.0% false alarms 40.0% 0.0%"
    assert (reading(curve)[:8], reading(other_curve)[:8]) == ("8 leaves", "4 leaves")


@pytest.mark.parametrize(("device", "shown"), [(DESKTOP, "svg.tree"), (PHONE, ".rules")], ids=["desktop", "phone"])
def test_a_branch_shows_its_test(show, device, shown):
    page = show(report_page(*long_names()), device)
    tree = page.locator(shown)
    assert tree.is_visible()
    text = " ".join(tree.locator("text, p").all_text_contents())
    assert "not in {level 0, level 1" in text
    assert text.count("more}") == 2
    assert tree.evaluate("tree => tree.getBoundingClientRect().right") <= device["viewport"]["width"]


@pytest.mark.parametrize("sandbox", ["allow-scripts", ""])
def test_the_page_works_offline_in_a_sandbox_in_light_and_dark(show, sandbox):
    page = show(f'<iframe sandbox="{sandbox}" width="600" height="700"></iframe>', DESKTOP)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.evaluate(PREVIEW, report_page(record_of(), [TreeView(stump(), schema_of())]))
    body = page.frame_locator("iframe").locator("body.bestk")
    body.locator(".chart input").last.click()
    assert reading(body).startswith("16 leaves 40.0%")
    assert body.evaluate("body => body.scrollWidth") <= 600
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(body.evaluate("body => getComputedStyle(body).backgroundColor"))
    assert len(backgrounds) == 2
    assert all(url.startswith("blob:") for url in requests)
