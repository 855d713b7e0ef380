import pytest
from hypothesis import given
from hypothesis import strategies as st

from cnviz import Settings, parse_rules
from cnviz.explain.alignment import side_by_side
from cnviz.explain.bands import bands
from cnviz.explain.losses import where_lost
from cnviz.explain.nearest import nearest_rules
from cnviz.explain.why import Need, outranked, roles
from cnviz.figures.diagnosis import why_not
from cnviz.settings import THRESHOLDS
from tests.helpers import RULES, analysed, random_lattice

lattices = st.integers(0, 10**9).map(random_lattice)


def test_each_word_has_a_role():
    reading = RULES.read("uh no pay the bill")
    assert [role.kind for role in roles(reading)] == ["empty", "unmatched", "concept", "empty", "concept"]
    assert [rule.number for rule in outranked(RULES, reading)] == [3]


@pytest.mark.parametrize(
    ("sentence", "wanted", "missing", "forbidding"),
    [
        ("bill", "Pay(Bill)", ["Pay"], []),
        ("cancel pay bill", "Pay( Bill )", [], ["Stop"]),
        ("pay bill", "Info(Bill)", [], []),
    ],
)
def test_why_not(sentence, wanted, missing, forbidding):
    (near,) = nearest_rules(RULES, RULES.read(sentence), wanted)
    assert ([need.label for need in near.missing], near.forbidding) == (missing, forbidding)


def test_why_not_with_values():
    rules = parse_rules(
        "concepts: {D: {tea: [tea], cola: [cola]}, S: {big: [big]}}\n"
        "interpretations: [{when: D, then: 'O(d={D},s={S})'}]"
    )
    (near,) = nearest_rules(rules, rules.read("big cola"), "O(d=tea)")
    assert (near.missing, near.forbidding) == ([Need("D", "tea")], ["S"])
    assert nearest_rules(rules, rules.read("tea"), "Other(d=tea)") == []


@pytest.mark.parametrize(
    ("rivals", "settings", "reference", "kind", "shows"),
    [
        ({"uh": 1}, {}, None, "absent", "Never"),
        ({"uh": 0.7, "settle": 0.3}, {}, None, "beaten", '"settle" loses to "uh", 0.3 against 0.70, by 0.40'),
        ({"!NULL": 0.95, "pay": 0.05}, {}, None, "pruned", "19 times"),
        ({"pay": 0.6, "uh": 0.4}, {"threshold": 0.7}, None, "threshold", "0.60"),
        ({"clear": 0.99, "pay": 0.01}, {}, ["clear", "bill"], "uncovered", '"clear"'),
        ({"the": 1}, {}, ["clear", "the", "bill"], "unheard", 'never proposed "clear"'),
        ({"the": 0.9, "clear": 0.1}, {}, ["clear", "bill"], "unheard", 'lattice has "clear", but the consensus'),
    ],
)
def test_where_a_concept_was_lost(rivals, settings, reference, kind, shows):
    arcs = [(0, 1, word, p) for word, p in rivals.items()] + [(1, 2, "bill", 1)]
    loss = where_lost(analysed([0, 0.5, 1], arcs, **settings), Need("Pay"), reference)
    assert (loss.kind, loss.place) == (kind, None if kind in ("absent", "unheard") else 0)
    assert shows in loss.message


def test_a_phrase_of_two_words_is_lost_where_it_loses_most():
    arcs = [(0, 1, "no", 0.45), (0, 1, "uh", 0.55), (1, 2, "longer", 0.1), (1, 2, "the", 0.9)]
    assert where_lost(analysed([0, 0.5, 1], arcs), Need("Stop")).place == 1


@given(lattices)
def test_the_ribbon_gives_the_exact_changes(drawn):
    parts = bands(analysed(*drawn).evidence, None, Settings())
    assert (parts[0].low, parts[-1].high) == (0, 1)
    for part in parts:
        for threshold in part.first_of(THRESHOLDS) or part.high, part.high, min(part.low + 1e-7, part.high):
            assert analysed(*drawn, threshold=threshold).reading.interpretation == part.interpretation


def test_a_word_of_the_reference_is_not_called_missing_from_it():
    rules = parse_rules(
        "concepts: {Size: [medium], Roast: [medium roast], Tea: [tea]}\n"
        "interpretations: [{when: Size, then: Sized}, {when: Tea, then: Plain}]"
    )
    text = why_not(rules.read("medium tea"), rules, "Plain", None, ["medium", "roast", "tea"]).striptags()
    assert "from “medium”, which in the reference is part of Roast" in text


def test_rows_line_up_with_the_first():
    assert side_by_side([["a", "b"], ["A", "x", "b"], ["b"], []]) == [
        [0, None, 1],
        [0, 1, 2],
        [None, None, 0],
        [None] * 3,
    ]
