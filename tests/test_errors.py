"""Errors by concept, finding utterances, and correcting references."""

import json
import re

import pytest

import cnviz
from cnviz import Settings
from cnviz.errors import CnvizError
from cnviz.figures import markup
from cnviz.readers.sources import single
from cnviz.references.aside import set_aside
from cnviz.references.model import Reference, References, as_table, read_references
from cnviz.scoring.search import Index, Query, Show, Where
from cnviz.workspace import collections
from cnviz.workspace.corrections import correct
from cnviz.workspace.store import Store
from tests.helpers import slf
from tests.test_suggestions import corpus


@pytest.mark.parametrize(
    ("given", "against", "marked"),
    [
        ("Order(size=small, drink=tea)", "order(drink = tea,size=large)", ["size=small"]),
        ("Order(size=small, drink=tea)", "order(drink = tea,size=small)", []),
        ("Gest(Payer,Facture)", "Info(Facture)", ["Gest", "Payer"]),
        ("Go(Paris, Rome, by=air)", "Go(by=air, Rome, Paris)", ["Paris", "Rome"]),
        ("Turn(Thanks)", "Turn(Thanks, Bye)", [""]),
        ("Say(<b>)", "Say(a)", ["&lt;b&gt;"]),
        ("Turn(Thanks)", None, []),
    ],
)
def test_the_part_that_differs_is_marked(given, against, marked):
    html = markup.meaning(given, against=against)
    assert re.findall(r"<mark[^>]*>(.*?)</mark>", html) == marked
    assert html.striptags() == given


ORDERS = """
concepts: {Size: {small: [small], large: [large]}, Drink: {tea: [tea], latte: [latte]}}
interpretations: [{when: Drink, then: "Order(drink={Drink}, size={Size})"}]
"""
CALLS = [
    ("large tea", "large tea", "Order(drink=tea, size=large)"),
    ("large tea", "small tea", "order(size=large, Drink = tea)"),
    ("large latte", "lodge latte", "Order(drink=latte, size=large)"),
    ("a latte", "small latte", "Order(drink=latte)"),
    ("large mocha", "large mocha", "Order(drink=mocha, size=large)"),
    ("hello", "hello", ""),
]


@pytest.fixture
def orders(tmp_path):
    return corpus(tmp_path, *CALLS, rules=ORDERS)


def test_errors_by_concept_are_as_counted_by_hand(cli, orders):
    found = json.loads(cli("evaluate", orders, "--format=json").stdout)["tables"]
    assert found["concepts"]["rows"] == [["size", 4, 5, 2, 1, 1, 33.3333, 25.0], ["drink", 1, 5, 1, 0, 0, 100.0, 80.0]]
    assert found["confused_concepts"]["rows"][:2] == [["size=large", "(nothing)", 2], ["size=large", "size=small", 1]]


def test_bare_parts_are_concepts_and_one_may_stand_in_for_another(tmp_path):
    folder = corpus(tmp_path, ("pay bill", "bill", "Pay(Bill)"), ("cancel line", "cancel line", "Stop(Line)"))
    found = Index(cnviz.evaluate(folder)).concepts
    assert found["Pay"].confusions == found["Info"].confusions == {("Pay", "Info"): [0]}
    assert (found["Pay"].recall, found["Pay"].precision, found["Bill"].recall) == (0, None, 100)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        (Query(Show.WRONG), [1, 2, 3, 4]),
        (Query(Show.MISSED), [4]),
        (Query(Show.MISSED, "size"), [2, 4]),
        (Query(Show.RIGHT, "drink"), [0, 1, 2, 3]),
        (Query(Show.WRONG, "size", ("size=large", "size=small")), [1]),
        (Query(Show.UNCOVERED), [4]),
        (Query(text="Large, TEA"), [0, 1]),
        (Query(text="large", where=Where.HEARD), [0, 4]),
        (Query(text="small", where=Where.SAID), []),
        (Query(text="lat"), []),
    ],
)
def test_search(orders, query, found):
    assert Index(cnviz.evaluate(orders)).find(query) == found


def test_words_that_were_only_proposed_and_transcripts_that_mean_nothing(orders):
    (orders / "u2.slf").write_text(slf([0, 1, 2], [(0, 1, "lodge", 0.9), (0, 1, "Large", 0.1), (1, 2, "latte", 1)]))
    (orders / "utterances.tsv").write_text("id\ttext\nu0\tlarge tea\nu4\tlarge mocha\nu5\thello\n")
    index = Index(cnviz.evaluate(orders).under(Settings(favour=1)))
    assert index.find(Query(text="large", where=Where.PROPOSED)) == [2]
    assert index.find(Query(Show.UNCOVERED)) == [4, 5]
    assert index.find(Query(Show.UNJUDGED)) == [1, 2, 3]


def test_references_download_as_a_table_that_reads_back_the_same(tmp_path):
    odd = ["=1+1", "007", "'em", "''", "'=", '"a', 'a,"b";c|d', "-", "true", "null", "é 中文", "@x", "1/2"]
    rows = [Reference(text, text, tuple(text.split()), text) for text in odd]
    rows += [Reference("a", "", (), ""), Reference("b", "", None, "X"), Reference("c", "", ("x",), None)]
    for aside, wanted in (set(), rows), ({"007"}, [row._replace(aside=row.id == "007") for row in rows]):
        (tmp_path / "t.csv").write_text(as_table(rows, aside), "utf-8")
        assert list(read_references(single(tmp_path / "t.csv")).rows.values()) == wanted
    assert "\n=" not in as_table(rows)


def test_a_correction_is_kept_and_can_be_undone_alone(orders, tmp_path_factory):
    (orders / "utterances.tsv").write_text("id\tcategory\ttext\tintent\nU0.wav\tC\tlarge tea\tA\nu1\tC\ttea\tB\n")
    collection = collections.opened(Store(tmp_path_factory.mktemp("data")), [str(orders)])

    def now():
        return collections.contents(collection, fresh=True)

    assert correct(now(), "u0", "small  tea", "A") == "Corrected the reference of u0"
    correct(now(), "u0", "small tea", "Order(drink=tea)")
    assert correct(now(), "u5", "hello", "") == "Labelled 1 turn"
    assert correct(now(), "u1", "tea", "B") is None
    for said, meant in ("a\x01", "X"), ("tea", "Order(tea"), ("tea", None):
        with pytest.raises(CnvizError):
            correct(now(), "u0", said, meant)
    assert list(now().corpus.references.rows.values()) == [
        Reference("U0.wav", "C", ("small", "tea"), "Order(drink=tea)"),
        Reference("u1", "C", ("tea",), "B"),
        Reference("u5", "", ("hello",), "", guessed=frozenset()),
    ]
    collection.store.changes(collection.id)[0].undo()
    assert now().corpus.references.find("u0") == Reference("U0.wav", "C", ("large", "tea"), "Order(drink=tea)")


def test_a_correction_does_not_move_who_is_set_aside():
    first = now = References("t", {f"u{n}": Reference(f"u{n}", "", (), "AB"[n % 2]) for n in range(40)})
    for n in range(20):
        now = now.updated(References("c", {f"u{n}": Reference(f"u{n}", "", None, f"Other{n % 3}")}))
        assert set_aside(now, True) == set_aside(first, True)


def test_a_reference_marked_to_be_worked_on_is_never_set_aside_and_moves_no_other():
    first = References("t", {f"u{n}": Reference(f"u{n}", "", (), "A") for n in range(40)})
    given = References("c", {f"new{n}": Reference(f"new{n}", "", (), "A", aside=False) for n in range(40)})
    assert set_aside(first.updated(given), True) == set_aside(first, True)


def test_the_errors_that_the_rules_would_make_of_the_transcript_too_can_be_listed(tmp_path):
    corpus(tmp_path, *CALLS[:5])
    (tmp_path / "rules.yaml").write_text(ORDERS)
    assert Index(cnviz.evaluate(tmp_path)).find(Query(Show.RULES)) == [4]


@pytest.mark.parametrize(("row", "owners"), [("s2/001.wav", ["s2"]), ("clips/S2/001", ["s2"]), ("s1/001", ["s1"])])
def test_a_row_for_one_folder_does_not_go_to_a_namesake_in_another(tmp_path, row, owners):
    for folder in "s1", "s2":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "001.slf").write_text("N=2 L=1\nI=0 t=0\nI=1 t=1\nJ=0 S=0 E=1 W=tea a=0\n")
    (tmp_path / "utterances.tsv").write_text(f"id\treference\n{row}\ttea\n")
    found = cnviz.evaluate(tmp_path)
    scored = [one.utterance.names[0] for one, row in zip(found.records, found.references, strict=True) if row]
    assert scored == [f"{folder}/001" for folder in owners]


def test_an_empty_split_column_leaves_the_choice_to_the_switch(tmp_path):
    table = corpus(tmp_path, *[CALLS[0]] * 10) / "utterances.tsv"
    assert len(set_aside(read_references(single(table)), True)) == 3
