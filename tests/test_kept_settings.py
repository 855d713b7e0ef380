"""Settings, costs and the tuning are kept with a collection, and only a button changes what is kept."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from cnviz import settings_file
from cnviz.locations import LAUNCH
from cnviz.settings import Costs, Settings
from cnviz.settings_file import Saved
from cnviz.ui import state
from cnviz.ui.launch import launch
from tests.helpers import RULES_TEXT
from tests.test_pages import fresh_launch, run, words  # noqa: F401


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """The recogniser is 85% sure of ten turns, and all ten are wrong."""
    turns = [(0.995, "Pay(Bill)")] * 30 + [(0.85, "Info(Bill)")] * 10
    (folder := tmp_path / "calls").mkdir()
    mesh = (f"name u{n}\nnumaligns 2\nalign 0 pay {p} say {1 - p}\nalign 1 bill 1\n" for n, (p, _) in enumerate(turns))
    (folder / "all.mesh").write_text("".join(mesh))
    rows = "".join(f"u{n}\t{meant}\n" for n, (_, meant) in enumerate(turns))
    (folder / "utterances.tsv").write_text("id\tinterpretation\n" + rows)
    (folder / "rules.yaml").write_text(RULES_TEXT)
    monkeypatch.setenv(LAUNCH, json.dumps({"paths": [str(folder)]}))
    return folder


def visit(page="corpus", **query):
    app = AppTest.from_string("import app\napp.main()", default_timeout=120)
    app.query_params.update(query)
    return run(run(app).switch_page(state.script(page)))


def press(app, label):
    next(button for button in app.button if button.label == label).click()
    return run(app)


def settings(app):
    return app.session_state.state.settings


def test_one_click_tunes_every_tab_and_undo_takes_it_back(calls):
    other, app = visit("consensus"), visit()
    assert "is not tuned" in words(app.main)
    shown = words(press(app, "Choose for me").main)
    assert "cuts that to 0" in shown
    assert "wrong actions go from 10 to 0" in shown
    assert "Acting on every first guess takes 10 wrong actions" in shown
    assert "tuned on 40 turns of “calls”. These figures are cross-validated" in shown
    assert not app.query_params
    assert "tuned on 40 turns of “calls”" in words(run(other).main)
    assert "These figures are the recogniser's own" in words(other.main)
    assert settings(visit()) == settings(app)
    assert "leaves that at 25" in words(press(app, "Undo").main)
    assert settings(visit()) == Settings()


def test_a_link_outranks_the_kept_settings_and_leaves_them_alone(calls):
    press(visit(confirm_below="0.9", costs="9 1 2"), "Keep")
    linked = visit(confirm_below="0.8", threshold="0.3")
    assert settings(linked) == Settings(confirm_below=0.8, threshold=0.3)
    assert set(linked.query_params) == {"confirm_below", "threshold"}
    plain = visit()
    assert (settings(plain), plain.session_state.state.costs) == (Settings(confirm_below=0.9), Costs(9, 1, 2))
    assert settings(press(linked, "Reset")) == Settings(confirm_below=0.9)
    assert settings(press(plain, "Use the defaults")) == Settings()


def test_its_own_file_is_the_start_and_the_command_line_outranks_it(calls, monkeypatch):
    own = settings_file.text(Saved(Settings(favour=3.0, confirm_below=0.9)))
    (calls / "settings.json").write_text(own)
    assert settings(press(visit(threshold="0.2"), "Keep")) == Settings(favour=3, confirm_below=0.9, threshold=0.2)
    assert (calls / "settings.json").read_text() == own
    monkeypatch.setenv(LAUNCH, json.dumps({"paths": [str(calls)], "view": {"confirm_below": 0.8}}))
    launch.cache_clear()
    assert settings(visit()) == Settings(favour=3, threshold=0.2)


def test_a_tuning_stays_with_its_files(calls):
    app = press(visit(), "Choose for me")
    tuned = settings(app)
    for files, wanted in ("lessons", Settings()), ("english", Settings()), ("opened", tuned):
        run(app.switch_page(state.script("lattice")))
        next(box for box in app.selectbox if box.label == "Files").set_value(files)
        assert settings(run(app)) == wanted


def test_a_rule_edit_is_pointed_out_and_one_click_tunes_again(calls):
    app = press(visit(), "Choose for me")
    (calls / "rules.yaml").write_text(RULES_TEXT.replace("Pay", "Settle"))
    assert "The rules have changed" in words(run(app.switch_page(state.script("consensus"))).main)
    shown = words(press(app, "Tune again").main)
    assert "The rules have changed" not in shown
    assert "tuned on 40 turns" in shown


def test_damaged_settings_are_named_and_the_rest_opens(calls, data_folder):
    press(visit(favour="3"), "Keep")
    [kept] = data_folder.glob("collections/*/settings.json")
    kept.write_text(kept.read_text()[:40])
    app = visit()
    assert settings(app) == Settings()
    assert "damaged" in app.warning[0].value


def test_the_reports_show_the_rivals_and_how_to_use_the_result(calls, cli):
    for format in "text", "html":
        report = cli("evaluate", calls, "--format", format).stdout
        assert "Acting on every first guess takes 10 wrong actions" in report
        assert "run cnviz tune on the same files" in report
    found = json.loads(cli("evaluate", calls, "--format", "json").stdout)
    assert (found["tuning"], found["choice"]["rivals"]["one_best"], found["choice"]["rivals"]["tuned"]) == (None, 10, 0)
