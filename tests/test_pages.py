"""Each page and each of its tabs, run without a browser."""

import csv
import gzip
import html
import json
import re
import time

import pytest
from streamlit.testing.v1 import AppTest

import cnviz
from cnviz.corpus.files import open_corpus
from cnviz.locations import ENGLISH_SAMPLE, LAUNCH, SAMPLE
from cnviz.ui import state
from cnviz.ui.address import slug
from cnviz.ui.launch import launch
from tests.fixtures import TEXT
from tests.helpers import ROOT, RULES_TEXT, slf
from tests.test_suggestions import PAY, corpus

ON_THE_SAMPLE = {
    "lattice": {
        "How it was read": "fr-c3-26.slf.gz",
        "Arcs": "l'abonnement",
        "Graph": "this lattice has {arcs}",
        "Download": "The lattice as HTK SLF",
    },
    "build": {None: "After each stage .* Pivot {words} 0 {words} .* Step 4: empty words .* Info\\(Abonnement\\)"},
    "consensus": {
        "Methods side by side": "Really said quel est le prix de l'abonnement par mois .* rule words only",
        "Every class": "ε ÷ best.*prix",
        "Download": "Kaldi sausages",
    },
    "rules": {
        "Why": "What it could mean des informations sur l'abonnement",
        "Suggestions": "{wrong} of {rows} wrong.*Said, but not covered",
        "Errors": "{wrong} of {rows} scored utterances are wrong.* most errors first",
        "Label": "0 {rows} .*Info\\(Abonnement\\)",  # none is left, and the meanings in use
        "Edit": "(?=.*concepts:.*Abonnement)(?=.*All 5 tests pass.*No fault found)",
        "History": "any version can be restored",
    },
    "corpus": {
        "Trade-off": "Confirm below .* 99% or more",
        "The paper's tables": "1-best 42.0 6.8 10.9 24.3",
        "Pruning and confidence": "Oracle WER against the pruning ratio",
        "Export": "Report \\(HTML\\)",
    },
    "learn": {None: "pay bell"},
}
ODD = {  # a file, and what Lattice, Build and Consensus say of it
    "empty": ("N=1 L=0\nI=0 t=0\n", "Arcs 0 ", "no word to place", "holds no word"),
    "silence": (slf([0, 1], [(0, 1, "<sil>", 1)]), "Arcs 1 Nodes 2 Words 0", "no word to place", "holds no word"),
    "no times": (TEXT["plf"], "Duration unknown", "Pivot 2 0 2 .* go left", "go 0.75 left 1.00"),
    "finished": (TEXT["hlconf"], "Duration 0.50 s", "no construction to show", "go 0.75 left 1.00"),
}


def words(block):
    """What a part of the page shows, without its markup."""
    shown = []
    for element in block:
        if element.type == "dataframe":
            shown.append(element.value.to_csv())
        elif element.type == "bidi_component" and element.proto.json:
            shown += map(str, json.loads(element.proto.json).values())
        else:
            shown += [getattr(element.proto, field, "") for field in ("body", "label")]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", " ".join(shown))).split())


def run(app):
    while app.run().get("progress"):  # on a busy machine, a job can outlast the page's patience
        time.sleep(0.2)
    assert not app.exception
    assert not app.error
    return app


def opened(page):
    app = AppTest.from_string("import app\napp.main()", default_timeout=120)
    if page == "lattice":
        app.query_params["tab"] = "how-it-was-read"  # which unfolds Details
    return run(run(app).switch_page(state.script(page)))


def tabs(app, page):
    """Open each tab in turn, and give what it shows. A page without tabs is one, named None."""
    shown = {}
    if page == "corpus":
        app.session_state["state"] = app.session_state["state"].but(tab="export")
        run(app)
    for number, name in enumerate([tab.label for tab in app.tabs]):
        app.session_state.state = app.session_state.state.but(tab=slug(name))
        shown[name] = run(app).tabs[number]
    return shown or {None: app.main}


@pytest.fixture(autouse=True)
def fresh_launch(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    launch.cache_clear()
    yield
    launch.cache_clear()


@pytest.fixture(scope="module")
def facts():
    """From the sample's own files. Errors are counted a lattice at a time, with none of the pages' scoring."""
    with (SAMPLE / "utterances.tsv").open(encoding="utf-8") as table:
        rows = {row["id"]: row for row in csv.DictReader(table, delimiter="\t")}
    rules = cnviz.load_rules(SAMPLE / "rules.yaml")
    given = {one.id: cnviz.analyse(one, rules).interpretation or "" for one in cnviz.read_lattices(SAMPLE)}
    return {
        "rows": len(rows),
        "wrong": sum(given[id] != row["interpretation"] for id, row in rows.items()),
        "words": len(rows["fr-c3-26"]["reference"].split()),
        "arcs": gzip.decompress((SAMPLE / "lattices" / "fr-c3-26.slf.gz").read_bytes()).count(b"\nJ="),
    }


@pytest.mark.parametrize("page", state.PAGES)
def test_every_tab_on_the_sample(page, facts):
    shown = tabs(opened(page), page)
    assert list(shown) == list(ON_THE_SAMPLE[page])
    for name, pattern in ON_THE_SAMPLE[page].items():
        assert re.search(pattern.format(**facts), words(shown[name])), name


@pytest.mark.parametrize("kind", ODD)
def test_every_tab_on_an_odd_lattice(kind, tmp_path, monkeypatch):
    content, *patterns = ODD[kind]
    expected = dict(zip(("lattice", "build", "consensus"), patterns, strict=True))
    expected |= {"rules": "Why not", "corpus": "There are no references", "learn": "pay bell"}
    lattice, rules = tmp_path / "odd", tmp_path / "rules.yaml"
    lattice.write_text(content)
    rules.write_text(RULES_TEXT)
    monkeypatch.setenv(LAUNCH, json.dumps({"paths": [str(lattice)], "rules": str(rules)}))
    for page in state.PAGES:
        app = opened(page)
        assert re.search(expected[page], words(app.main)), page
        for name, tab in tabs(app, page).items():
            assert len(tab.children), f"{page}: {name} is blank"


def test_a_long_recording_builds_the_other_methods_on_request(tmp_path, monkeypatch):
    (lattice := tmp_path / "long.slf").write_text(slf(range(1002), [(n, n + 1, "word", 1) for n in range(1001)]))
    monkeypatch.setenv(LAUNCH, json.dumps({"paths": [str(lattice)]}))
    app = opened("consensus")
    assert "Clustering" not in words(app.tabs[0])
    app.tabs[0].toggle[0].set_value(True)
    assert "Clustering" in words(run(app).tabs[0])


def test_corpus_counts_those_set_aside_as_the_command_does(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(ROOT)  # for the Streamlit configuration
    (folder := tmp_path / "calls").mkdir()
    corpus(folder, *[("pay bill", "pay bill", PAY, "dev")] * 3, ("pay bill", "bill", PAY, "test"))
    monkeypatch.setenv(LAUNCH, json.dumps({"paths": [str(folder)]}))
    shown = words(opened("corpus").main)
    assert "takes 25 wrong actions" in shown and "takes 25 wrong actions" in cli("evaluate", folder).stdout
    assert "whole corpus of 4 utterances. The 1 set aside" in shown


def test_corpus_doubts_a_column_once(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    (folder := tmp_path / "calls").mkdir()
    corpus(folder, ("pay bill", "pay bill", PAY))
    (folder / "utterances.tsv").write_text(f"id\ttranscript\tGoal\nu0\tpay bill\t{PAY}\n")
    monkeypatch.setenv(LAUNCH, json.dumps({"paths": [str(folder)]}))
    assert words(opened("corpus").main).count("may say") == 1


def test_the_english_sample_has_sound_on_every_call_and_is_small():
    corpus = open_corpus([ENGLISH_SAMPLE])
    assert set(corpus.audio) == set(corpus.references.rows) == {one.id for one in cnviz.read_lattices(ENGLISH_SAMPLE)}
    assert sum(path.stat().st_size for path in ENGLISH_SAMPLE.rglob("*")) < 3e6


@pytest.mark.parametrize(
    ("said", "prompt", "meant"),
    [
        ("move two hundred and fifty pounds to my savings", None, "Move(amount=250, to=savings)"),
        ("send forty to my savings account", None, "Move(amount=40, to=savings)"),
        ("£9.99 to checking from savings on may 2nd", None, "Move(amount=9.99, from=savings, to=current, on=05-02)"),
        ("eighty", "ask_amount", "Move(amount=80)"),
        ("eighty", None, None),
        ("five nine double two eight oh three one", "ask_account_number", "Identify(number=59228031)"),
        ("five nine two", "ask_account_number", None),
    ],
)
def test_the_english_rules_take_any_amount_date_and_account_number(said, prompt, meant):
    assert cnviz.load_rules(ENGLISH_SAMPLE / "rules.yaml").after(prompt).read(said).interpretation == meant


def test_the_demo_shows_what_its_guide_says():
    guide = " ".join((ROOT / "docs" / "demos.md").read_text("utf-8").split())

    def shown(link):
        assert f"8501/{link})" in guide
        page, _, query = link.partition("?")
        app = AppTest.from_string("import app\napp.main()", default_timeout=120)
        app.query_params.update(pair.split("=") for pair in query.split("&"))
        return words(run(run(app).switch_page(state.script(page))).main)

    def quoted(pattern):
        return re.search(pattern, guide).groups()

    one, other = quoted(r"Did you mean (\S+), or (\S+)\?")
    assert re.search(f"Asks .*?Did you mean {one} ?, or {other}", shown("consensus?files=english"))
    (sure,) = quoted(r"was (\d+%) sure")
    assert f"Acts · {sure} sure move £50" in shown("consensus?files=english&utterance=call-23")
    wrong, plain, ours = quoted(r"(\d+) wrong action with or without it, and confirmations rise from (\d+) to (\d+)")
    assert f"leaves that at {wrong}. It costs {ours} confirmations, against {plain} " in shown("corpus?files=english")
    (price,) = quoted(r"catches it, for (\d+) confirmations")
    assert f"cuts that to 0. It costs {price} confirmations" in shown("corpus?files=english&confirm_below=0.9")
    assert cnviz.choose(cnviz.evaluate(ENGLISH_SAMPLE, jobs=1)).settings is None  # "it saves nothing"
