"""Drafting the rules on the Rules page."""

import json

import pytest

from cnviz.locations import LAUNCH
from cnviz.ui.rules.rule_edits import history
from tests.helpers import ROOT
from tests.test_pages import fresh_launch, opened, run, words  # noqa: F401
from tests.test_suggestions import corpus

TEA, COFFEE = ("some tea", "some tea", "Order(drink=tea)"), ("a coffee", "a coffee", "Order(drink=coffee)")


@pytest.fixture
def page(tmp_path, monkeypatch):
    def of(*calls, table=None):
        monkeypatch.chdir(ROOT)  # for the Streamlit configuration
        (folder := tmp_path / "calls").mkdir()
        (corpus(folder, *calls) / "rules.yaml").unlink()
        if table:
            (folder / "utterances.tsv").write_text(table)
        monkeypatch.setenv(LAUNCH, json.dumps({"paths": [str(folder)]}))
        return opened("rules")

    return of


def press(app, label):
    next(button for button in app.button if button.label == label).click()
    return run(app)


def text(app):
    return app.session_state.view.version.text


def test_nothing_is_learnt_from_those_set_aside(page):
    cocoa, misheard = ("hot cocoa", "hot cocoa", "Order(drink=cocoa)", "test"), ("tea", "sea", TEA[2], "test")
    app = press(page(*[(*TEA, "dev"), (*COFFEE, "dev")] * 4, cocoa, cocoa, misheard, (*TEA, "test")), "Draft the rules")
    assert "coffee" in text(app) and "cocoa" not in text(app)
    shown = words(app.main)
    assert "Drafted the rules from 8 turns." in shown and "Set aside 3 of 4 wrong · meaning errors 75.0%" in shown
    assert "75.0% On the first guess alone: 75.0%" in shown
    assert text(press(app, "Undo")) == "" and "Draft the rules" in words(app.main)


def test_some_are_set_aside_first_where_there_are_enough(page):
    app = press(page(*[TEA, COFFEE] * 10), "Draft the rules")
    assert app.main.toggle[0].value
    assert "from 14 turns." in words(app.main) and "Set aside 0 of 6 wrong" in words(app.main)


def test_a_few_are_all_used_and_the_score_is_said_to_flatter(page):
    app = page(*[TEA, COFFEE] * 4)
    assert "will flatter" in words(app.main)
    assert "from 8 turns, with none set aside" in words(press(app, "Draft the rules").main)
    assert not app.main.toggle[0].value


def test_what_was_heard_stands_in_for_missing_transcripts(page):
    calls = [TEA, COFFEE] * 4
    table = "id\tinterpretation\n" + "".join(f"u{n}\t{meant}\n" for n, (*_, meant) in enumerate(calls))
    assert "0 of 8 wrong" in words(press(page(*calls, table=table), "Draft the rules").main)


def test_with_no_meanings_the_editor_opens(page):
    shown = words(page(TEA, table="id\treference\nu0\tsome tea\n").main)
    assert "Draft the rules" not in shown and "Greeting" in shown


def test_a_missing_rule_is_offered_unless_only_those_set_aside_need_it(tmp_path, monkeypatch):
    calls = [("goodbye", "goodbye", "Leave()", "dev"), ("hello", "hello", "Greet()", "test")] * 5
    (folder := tmp_path / "calls").mkdir()
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv(LAUNCH, json.dumps({"paths": [str(corpus(folder, *calls))]}))
    app = opened("rules")
    app.session_state.state = app.session_state.state.but(tab="suggestions")
    shown = words(run(app).main)
    assert "Add a rule that gives Leave" in shown and "5 fixed 0 broken" in shown and "Greet" not in shown


def test_history_does_not_set_the_rules_against_having_none(page):
    app = press(page(*[TEA, COFFEE] * 4), "Draft the rules")
    view = app.session_state.view
    history(view).save(view.version, f"{view.version.text}# edited\n", "Edited")
    app.session_state.state = app.session_state.state.but(tab="history")
    assert "From version 2 to version 3" in words(run(app).main)
