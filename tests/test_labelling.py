"""Labelling turns: their order, what is filled in, how labels are kept, and who is set aside."""

import pytest

import cnviz
from cnviz.references.aside import set_aside
from cnviz.references.model import as_table
from cnviz.report.verdict import remarks
from cnviz.rules.loader import parse_rules
from cnviz.rules.model import NO_RULES
from cnviz.workspace import collections
from cnviz.workspace.corrections import correct
from cnviz.workspace.labelling import Labelling, near_misses, similar_together
from cnviz.workspace.store import Store
from tests.test_errors import ORDERS
from tests.test_pages import fresh_launch, opened, run  # noqa: F401
from tests.test_suggestions import corpus

RULES = parse_rules(ORDERS, "rules.yaml")
KEYS = [f"u{n}" for n in range(20)]


@pytest.fixture
def now(tmp_path, tmp_path_factory):
    (corpus(tmp_path, *[("large tea", "large tea", "X")] * len(KEYS), rules=ORDERS) / "utterances.tsv").unlink()
    collection = collections.opened(Store(tmp_path_factory.mktemp("data")), [str(tmp_path)])
    return lambda: collections.contents(collection, fresh=True)


def test_similar_sentences_come_together():
    said = {"a": "pay my bill", "b": "the agent", "c": "", "d": "the Bill", "e": "my agent", "f": "bill"}
    order = similar_together({key: text.split() for key, text in said.items()})
    assert (set(order[:3]), set(order[3:5]), order[5]) == ({"a", "d", "f"}, {"b", "e"}, "c")


def test_a_name_never_seen_is_given_with_the_one_that_it_resembles():
    known = ["Move", "to", "current", "savings"]
    assert near_misses("Mvoe(to=curent, by=Savings+x)", known) == {
        "Mvoe": "Move",
        "curent": "current",
        "by": "",
        "x": "",
    }


def test_what_is_filled_in(now):
    assert Labelling(now(), NO_RULES, False).card("u0", ["tea"])[1:4] == ("tea", "", ("words",))
    work = Labelling(now(), RULES, False)
    assert work.card("u0", ["large", "tea"])[2:4] == ("Order(drink=tea, size=large)", ("words", "meaning"))
    assert work.card("u0", ["hello"]).meant == "(nothing)"
    assert {"Order", "drink", "size", "latte", "small"} <= set(work.names)


@pytest.mark.parametrize("transcribed", [False, True])
def test_no_meaning_is_guessed_for_exactly_those_that_end_up_set_aside(now, tmp_path, transcribed):
    if transcribed:
        (tmp_path / "text").write_text("".join(f"{key} large tea\n" for key in KEYS))
    blind = set()
    for n, key in enumerate(KEYS):
        card = Labelling(now(), RULES, True).card(key, ["large", "tea"])
        blind |= set() if card.meant else {key}
        correct(now(), key, card.said, card.meant or f"Other{n % 3}", set(card.guessed))
    assert set_aside(now().corpus.references, True) == blind
    assert 2 <= len(blind) <= 10


def test_labels_share_one_undo_and_a_later_one_replaces_an_earlier(now):
    for key, meant in ("u0", "A"), ("u1", ""), ("u2", "B"), ("u0", "C"):
        correct(now(), key, "tea", meant)
    assert [row.interpretation for row in now().corpus.references.rows.values()] == ["C", "", "B"]
    collection = now().collection
    (change,) = collection.store.changes(collection.id)
    assert change.note == "Labelled 3 turns"
    change.undo()
    correct(now(), "u3", "tea", "D")
    assert list(now().corpus.references.rows) == ["u3"]


def test_accepted_guesses_are_counted_until_they_are_changed_even_in_a_download(now, tmp_path):
    for key in KEYS[:3]:
        correct(now(), key, "large tea", "A", {"words", "meaning"})
    correct(now(), "u0", "large tea", "B")
    references = now().corpus.references
    (tmp_path / "utterances.csv").write_text(as_table(references.rows.values()), "utf-8")
    found = cnviz.evaluate(tmp_path)
    assert found.plan.references.rows == references.rows
    assert any("2 meanings and 3 transcripts are cnviz's own guesses" in one for one in remarks(found))


def test_the_sidebar_names_no_other_utterance_beside_the_card():
    app = opened("rules")
    for tab, pickers in ("label", ["Files"]), ("why", ["Files", "Utterance"]):
        app.session_state.state = app.session_state.state.but(tab=tab)
        assert [box.label.split()[0] for box in run(app).sidebar.selectbox] == pickers
