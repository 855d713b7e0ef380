"""Tuning from the command line, a project's own settings and rules, and the check for CI."""

import json
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

import cnviz
from cnviz import settings_file
from cnviz.cli import serve
from cnviz.locations import LAUNCH
from cnviz.settings_file import Saved
from cnviz.ui.launch import launch
from tests.helpers import ROOT, RULES_TEXT, slf
from tests.test_pages import fresh_launch, opened  # noqa: F401

NO_SETTLE = RULES_TEXT.replace("pay, settle", "pay")


def calls(turns, folder="calls"):
    """Each turn is its first word, its reference interpretation and its dialogue. The word has 0.6, and "say" 0.4."""
    Path(folder).mkdir()
    Path(folder, "rules.yaml").write_text(RULES_TEXT)
    rows = ["id\tinterpretation\tdialogue"]
    for n, (word, meant, dialogue) in enumerate(turns):
        arcs = [(0, 1, word, 0.6), (0, 1, "say", 0.4), (1, 2, "bill", 1)]
        Path(folder, f"t{n}.slf").write_text(slf([0, 0.5, 1], arcs))
        rows.append(f"t{n}\t{meant}\t{dialogue}")
    Path(folder, "utterances.tsv").write_text("\n".join(rows) + "\n")


def alone(word, times):
    return [(word, "Pay(Bill)", "")] * times


def save(file="calls/settings.json", costs=(5, 1, 2), read=None, **settings):
    saved = Saved(cnviz.Settings(**settings), cnviz.Costs(*costs), read or cnviz.ReadOptions())
    Path(file).write_text(settings_file.text(saved))


def built(cli, *arguments):
    return json.loads(cli("build", *arguments, "--format", "json", "-j", 1).stdout.splitlines()[0])


def test_a_folder_is_a_project_only_with_our_settings(cli):
    calls(alone("pay", 1))
    assert built(cli, "calls")["interpretation"] is None
    Path("calls/settings.json").write_text('// an editor\'s\n{"settings": {"tabSize": 4}}')
    assert built(cli, "calls")["interpretation"] is None
    assert json.loads(cli("evaluate", "calls", "--format", "json").stdout)["failures"] == []
    save()
    assert built(cli, "calls")["interpretation"] == "Pay(Bill)"


@pytest.mark.parametrize("path", ["calls", "calls.zip"])
def test_an_option_outranks_the_project(cli, path):
    calls(alone("pay", 1))
    save(threshold=0.7, method="pivot")
    save("other.json", confirm_below=0.5)
    shutil.make_archive("calls", "zip", ".", "calls")
    assert built(cli, path)["interpretation"] == "Info(Bill)"
    found = built(cli, path, "--threshold", 0)
    assert (found["interpretation"], found["decision"], found["settings"]["method"]) == (
        "Pay(Bill)",
        "confirm",
        "pivot",
    )
    assert built(cli, path, "--settings", "other.json")["decision"] == "accept"
    assert json.loads(cli("evaluate", path, "--format", "json").stdout)["methods"]["pivot"]["ier"] == 100
    assert (cnviz.evaluate(path).ier, cnviz.evaluate(path, settings=cnviz.Settings()).ier) == (100, 0)
    assert cli("interpret", "--rules", path, "settle bill").stdout.startswith("Pay(Bill)")


def test_intent_slots_and_question(cli):
    calls(alone("pay", 1))
    Path("named.yaml").write_text(RULES_TEXT.replace("Pay(Bill)", "Pay(what=bill)"))
    found = built(cli, "calls", "--rules", "named.yaml")
    assert (found["intent"], found["slots"], found["tuned"]) == ("Pay", {"what": "bill"}, False)
    assert found["question"].startswith("Did you mean")
    assert built(cli, "calls", "--rules", "named.yaml", "--confirm-below", 0.5)["question"] is None


def test_the_read_options_of_a_project(cli):
    calls(alone("pay", 1))
    save(read=cnviz.ReadOptions(non_words=("pay",)))
    assert built(cli, "calls")["one_best"] == ["bill"]
    assert built(cli, "calls", "--non-words", "uh")["one_best"] == ["pay", "bill"]
    assert cnviz.evaluate("calls").score("one-best").ier == 100


def test_damaged_settings_are_named_and_none_is_overwritten(cli):
    calls(alone("pay", 1))
    save()
    for command in "build", "evaluate":
        for file in "calls/settings.json", "calls/rules.yaml":
            assert "one of the inputs" in cli(command, "calls", "-o", file, status=1).stderr
    Path("calls/settings.json").write_text('{"cnviz_settings": 1,\n"sett')
    assert "settings.json, line 2: damaged" in cli("build", "calls", status=1).stderr
    save("other.json")
    assert built(cli, "calls", "--settings", "other.json")["interpretation"] == "Pay(Bill)"


def test_tune(cli):
    calls(alone("pay", 40) + [("settle", "Info(Bill)", "")] * 2)
    assert "wrong actions" in cli("tune", "calls", "-o", "calls/settings.json", "--costs", 12, 1, 2, "-j", 1).stdout
    cli("tune", "calls", "-o", "calls", "-j", 1)  # again, with the costs that it kept
    saved = settings_file.read(Path("calls/settings.json").read_bytes(), "")
    assert (saved.costs, saved.settings.confirm_below, saved.settings.tuning.turns) == ((12, 1, 2), 0.9, 42)
    found = built(cli, "calls")
    assert found["probability"] > 0.7 and found["alternatives"][0]["probability"] == pytest.approx(0.6)
    assert found["tuned"] is found["settings"]["tuned"] is True
    assert "tuned=True" in cli("build", "calls/t0.slf", "--settings", "calls/settings.json", "--format", "ctm").stdout

    Path("new.yaml").write_text(NO_SETTLE)
    assert "tuning" not in cli("build", "calls", "-j", 1).stderr
    assert "outdated" in cli("build", "calls", "--rules", "new.yaml", "-j", 1).stderr
    assert "other settings" in cli("build", "calls", "--favour", 5, "-j", 1).stderr


def test_tune_refuses(cli):
    calls(alone("pay", 3))
    Path("settings.json").write_text("{}")
    assert "holds no settings of cnviz" in cli("tune", "calls", "-o", "settings.json", status=1).stderr
    assert "tuning needs" in cli("tune", "calls", "-o", "new.json", status=1).stderr
    assert Path("settings.json").read_text() == "{}" and not Path("new.json").exists()


def check(cli, old, new, status):
    Path("old.yaml").write_text(old)
    Path("new.yaml").write_text(new)
    arguments = "compare", "calls", "--rules", "old.yaml", "--rules", "new.yaml", "-j", 1
    cli(*arguments)
    return cli(*arguments, "--fail-if-worse", status=status).stderr


@pytest.mark.parametrize(
    ("turns", "status"),
    [
        (alone("settle", 10) + alone("pay", 10), 1),  # a resample has none of the ten once in 2**20
        (alone("settle", 1) + alone("pay", 19), 0),  # and misses the one 0.95**20 = 36% of the time
        ([("settle", "Pay(Bill)", "d1")] * 10 + alone("pay", 10), 0),  # and the one dialogue (10/11)**11 = 35%
    ],
)
def test_fail_if_worse(cli, turns, status):
    calls(turns)
    assert ("worse by more than noise" in check(cli, RULES_TEXT, NO_SETTLE, status)) == bool(status)
    check(cli, NO_SETTLE, RULES_TEXT, 0)


def test_fail_if_a_test_breaks(cli):
    calls(alone("pay", 2))
    test = "tests:\n  settle bill: Pay(Bill)\n"
    assert "test fails" in check(cli, RULES_TEXT + test, NO_SETTLE + test, 1)
    check(cli, NO_SETTLE + test, NO_SETTLE + test, 0)


def test_the_app_starts_from_the_project_under_the_options(cli, monkeypatch):
    calls(alone("pay", 1))
    save(threshold=0.3, favour=2, read=cnviz.ReadOptions(frame_shift=0.03, lm_scale=2))
    save("other.json", threshold=0.4)
    monkeypatch.setenv(LAUNCH, "{}")
    monkeypatch.setattr(serve, "_serve", lambda config: None)
    monkeypatch.setattr(serve, "_announce", lambda *arguments: None)

    def started(*options):
        cli("app", "calls", *options)
        launch.cache_clear()
        with chdir(ROOT):  # for the Streamlit configuration
            state = opened("lattice").session_state.state
        return (
            state.settings.threshold,
            state.settings.favour,
            state.read_options.frame_shift,
            state.read_options.lm_scale,
        )

    assert started("--favour", 1, "--frame-shift", 0.01) == (0.3, 1, 0.01, 2)
    assert started("--settings", "other.json") == (0.4, 1, 0.01, None)
