import html
import re

from runner.tracking import description as describing
from runner.tracking.content import TAG_LENGTH
from runner.tracking.description import description
from tests.runs import a_record


def test_a_search_lists_its_best_candidates_and_all_fits_in_a_tag():
    record = a_record(warnings=["A long warning. " * 1000])
    (entry,) = record["search"]
    grid = [entry | {"settings": {"min_leaf": n}, "estimated": 0.4, "status": "dropped"} for n in range(300)]
    record["search"] = [*grid, entry | {"learner": "forest", "settings": {"min_leaf": 5}, "estimated": 0.125}]
    text = description(record, "1" * 18, "f" * 32)
    first, second, *_, last = html.unescape(text).split("\n\n")[-1].splitlines()
    assert re.fullmatch(r"- forest.*min_leaf.*5.*: 12.5% at \d+ leaves, chosen", first) and "dropped early" in second
    assert "281 more" in last and len(text) <= TAG_LENGTH


def test_users_text_stays_text(monkeypatch):
    sentence = "Predicts ![x](http://a/b) <img src=x> *of* www.a.org `b`."
    monkeypatch.setattr(describing, "verdict", lambda record: [sentence])
    _, words = description(a_record(), "1", "ID").split("\n\n")
    assert not re.search(r"[\[<*`]|://|www\.", words) and html.unescape(words) == f"- {sentence}"
