"""Favour, the interpretation's probability, and accept, confirm or reject."""

import contextvars
import json
import math
import random
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnviz
from cnviz import waiting
from cnviz.explain.deciding_class import deciding_class, options
from cnviz.figures.strip import has_frames
from cnviz.rules import lint
from cnviz.rules.alternatives import alternatives
from cnviz.rules.interpretation import canonical
from cnviz.tuning import Tuning
from tests.helpers import RULES, RULES_TEXT, analysed, random_lattice, readings, row

ORDERS = cnviz.parse_rules("""
concepts:
  Drink: {tea: [a, "a b c"], iced_tea: [b a], cola: ["c [d]"]}
  Milk: {soy: [b c d, d d], whole: [b]}
interpretations:
  - when: Drink and Milk
    then: Order(drink={Drink}, milk={Milk})
    say: one {Drink} [with {Milk} milk]
  - when: Drink
    then: order( milk={Milk}, drink={Drink})
    say: one {Drink} [with {Milk} milk]
""")


def sausage(*slots, rules=RULES, **settings):
    arcs = [(n, n + 1, word, p) for n, slot in enumerate(slots) for word, p in slot.items()]
    return analysed(list(range(len(slots) + 1)), arcs, rules=rules, **settings)


def brute_force(classes, rules):
    found = defaultdict(float)
    for words, p in readings(classes):
        found[canonical(rules.read(words).interpretation)] += p
    return dict(found)


def test_favour_rescales_each_class_with_its_epsilon():
    # pay 0.2 × 3 = 0.6, of 0.6 + 0.5 + 0.3.
    analysis = sausage({"pay": 0.2, "say": 0.5, "!NULL": 0.3}, {"bill": 1}, favour=3)
    assert row(analysis)[0] == pytest.approx({"pay": 6 / 14, "say": 5 / 14}, abs=1e-6)
    assert (analysis.classes[0].epsilon, analysis.interpretation) == (pytest.approx(3 / 14), "Pay(Bill)")
    traced = json.loads(cnviz.export(analysis, trace=True))["classes"][0]["words"]
    assert [(word["word"], word["arcs"]) for word in traced] == [("pay", [0]), ("say", [1])]


def test_favour_comes_before_pruning_and_pruning_changes_the_probability():
    slots = {"cancel": 0.05, "!NULL": 0.95}, {"pay": 1}, {"bill": 1}
    assert sausage(*slots).probability == 1
    assert sausage(*slots, prune_ratio=20).probability == pytest.approx(0.95)
    assert sausage(*slots, favour=2).probability == pytest.approx(0.95 / 1.05)


@pytest.mark.parametrize(
    ("settings", "action", "interpretation", "probability"),
    [
        ({}, "confirm", "Pay(Bill)", 0.6),
        ({"confirm_below": 0.6}, "accept", "Pay(Bill)", 0.6),
        ({"reject_below": 0.6}, "confirm", "Pay(Bill)", 0.6),
        ({"reject_below": 0.61, "confirm_below": 0}, "reject", None, None),
        ({"threshold": 0.7}, "confirm", "Info(Bill)", 0.4),
    ],
)
def test_the_three_way_decision(settings, action, interpretation, probability):
    analysis = sausage({"pay": 0.6, "say": 0.4}, {"bill": 1}, **settings)
    found = json.loads(cnviz.export(analysis))
    assert (found["decision"], found["interpretation"]) == (action, interpretation)
    assert found["probability"] == (probability and pytest.approx(probability))
    assert [tuple(one.values()) for one in found["alternatives"]] == [
        ("Pay(Bill)", pytest.approx(0.6)),
        ("Info(Bill)", pytest.approx(0.4)),
    ]


def test_the_command_takes_the_settings_and_a_finished_network(cli, tmp_path):
    (tmp_path / "u.mesh").write_text("numaligns 2\nalign 0 pay 0.25 say 0.75\nalign 1 bill 1\n")
    (tmp_path / "r.yaml").write_text(RULES_TEXT)
    text = cli("build", "u.mesh", "--rules", "r.yaml", "--favour", 9, "--confirm-below", 0.76).stdout
    assert "confirm, at 0.75: Did you mean Pay(Bill), or Info(Bill)?" in text
    assert "favour must be" in cli("build", "u.mesh", "--favour", 0, status=1).stderr


@given(st.integers(0, 10**9), st.sampled_from([1, 3, 0.5]), st.sampled_from([2, math.inf]))
def test_the_probability_equals_brute_force(seed, favour, ratio):
    rng = random.Random(seed)
    words = ["a", "b", "c", "d", "uh", "!NULL"]
    slots = [
        {word: rng.uniform(0.05, 1) for word in rng.sample(words, rng.randint(1, 3))} for _ in range(rng.randint(1, 6))
    ]
    analysis = sausage(*slots, rules=ORDERS, favour=favour, prune_ratio=ratio, first_pass=False)
    expected = brute_force(analysis.classes, ORDERS)
    found = {canonical(one.interpretation): one.probability for one in analysis.alternatives}
    assert found == pytest.approx(expected, abs=1e-8)
    assert analysis.probability == (
        analysis.interpretation and pytest.approx(expected[canonical(analysis.interpretation)])
    )


@given(st.integers(0, 10**9).map(random_lattice), st.sampled_from([1, 10]))
def test_so_it_does_on_built_networks(drawn, favour):
    analysis = analysed(*drawn, prune_ratio=3, favour=favour)
    found = {canonical(one.interpretation): one.probability for one in analysis.alternatives}
    assert found == pytest.approx(brute_force(analysis.classes, RULES), abs=1e-8)


def test_an_estimate_is_within_a_hundredth_and_the_same_every_time():
    # Sixteen independent concepts. The first rule that holds is that of the first one present: 0.3 × 0.7ⁿ.
    text = "concepts:\n" + "".join(f"  C{n}: [w{n}]\n" for n in range(16)) + "interpretations:\n"
    text += "".join(f"  - {{when: C{n}, then: I{n}}}\n" for n in reversed(range(16)))
    first, second = (
        alternatives([{(f"w{n}",): 0.3, (): 0.7} for n in range(16)], cnviz.parse_rules(text, name)) for name in "ab"
    )
    assert 0 < first.margin < 0.01
    assert [first.probability(f"I{15 - n}") for n in range(16)] == pytest.approx(
        [0.3 * 0.7**n for n in range(16)], abs=0.01
    )
    assert first.ranked == second.ranked


def test_sampling_keeps_a_choice_that_is_rarer_than_one_sample():
    # After twelve even choices, each of 4,096 groups holds about ten samples; "rare" is due a third of one in each.
    text = "concepts:\n  R: [rare]\n" + "".join(f"  C{n}: [w{n}]\n" for n in range(12))
    rules = cnviz.parse_rules(text + "interpretations:\n  - {when: R, then: Rare}\n")
    found = alternatives([*({(f"w{n}",): 0.5, (): 0.5} for n in range(12)), {("rare",): 0.03, (): 0.97}], rules)
    assert found.margin > 0
    assert found.probability("Rare") == pytest.approx(0.03, abs=0.004)


EVERY = cnviz.parse_rules(
    "concepts:\n  X:\n"
    + "".join(f"    v{n}: [w{n}]\n" for n in range(30))
    + "interpretations:\n  - {when: X=v0, then: Zero}\n  - when: X\n    then: Y({X:all})\n"
)


def as_seen(row):
    return [{(word,): share for word, share in choices.items()} for choices in row]


def rivals(classes):
    rng = random.Random(classes)
    rest = [{f"w{n}": 1 / 3 for n in rng.sample(range(1, 30), 3)} for _ in range(classes - 1)]
    return [*rest, {"w0": 0.25, "w1": 0.75}]


@pytest.mark.parametrize("classes", [20, 100])
def test_the_work_is_bounded_where_every_reading_means_something_else(classes):
    found = alternatives(as_seen(rivals(classes)), EVERY)
    assert found.steps < 160_000
    assert found.probability("Zero") == pytest.approx(0.25, abs=found.margin)
    assert found.margin < 0.06


def test_the_work_stops_when_nobody_waits():
    def gone():
        raise InterruptedError

    context = contextvars.copy_context()
    context.run(waiting.watcher.set, gone)
    with pytest.raises(InterruptedError):
        context.run(alternatives, as_seen(rivals(20)), EVERY)


def test_such_a_network_is_not_worked_out_at_every_position_of_the_sliders():
    assert has_frames(sausage(*rivals(3), rules=EVERY))
    assert not has_frames(sausage(*rivals(9), rules=EVERY))


@pytest.mark.parametrize(
    ("account", "shift", "asked"),
    [
        ({"savings": 1}, 0, "15 pounds, or 50"),
        ({"savings": 0.6, "dog": 0.4}, 0, "move 15 pounds to savings, or move 15 pounds"),
        ({"savings": 1}, -1, "15 pounds, or 50"),  # tuned to 46%; all the rest is still the rival's
        ({"savings": 0.6, "dog": 0.4}, 0.6, "move 15 pounds to savings, or move 15 pounds"),  # 57%, and 48% of the rest
    ],
)
def test_the_question_names_only_the_value_in_doubt_if_the_rest_is_sure(account, shift, asked):
    rules = cnviz.parse_rules("""
    language: en
    concepts: {Sum: ["{money}"], To: {savings: [savings]}}
    interpretations:
      - {when: Sum, then: "Move({Sum}, to={To})", say: "move {Sum} pounds [to {To}]"}
    """)
    analysis = sausage({"fifteen": 0.7, "fifty": 0.3}, {"pounds": 1}, account, rules=rules)
    analysis = analysis.but(tuning=Tuning({"constant": shift}, [], {}, 0, "") if shift else None)
    assert analysis.decision.question == f"Did you mean {asked}?"


def test_the_question_uses_the_rules_wording():
    analysis = sausage({"b": 0.7, "uh": 0.3}, {"a": 1}, rules=ORDERS)
    assert analysis.decision.question == "Did you mean iced tea, or tea?"
    assert ORDERS.read("a d d").meaning.wording == "one tea with soy milk"
    assert sausage({"b": 0.95, "uh": 0.05}, {"a": 1}, rules=ORDERS).decision.question == "Did you mean one iced tea?"


@pytest.mark.parametrize(("say", "message"), [("a {Bil}", "did you mean Bill"), ("a {Bill", "needs its }")])
def test_a_fault_in_the_wording_is_found_on_its_line(say, message):
    (finding,) = lint.check(RULES_TEXT + f"    say: {say}\n")
    assert finding.line == 13
    assert message in finding.message


def test_the_meaning_hangs_where_a_rival_changes_it_most():
    analysis = sausage({"pay": 0.5, "settle": 0.5}, {"uh": 0.8, "cancel": 0.2}, {"bill": 0.9, "bell": 0.1})
    assert deciding_class(analysis) == 1
    found = [(one.word, one.meaning.interpretation) for one in options(analysis, 1, least=0.01)]
    assert found == [("uh", "Pay(Bill)"), ("cancel", "Info(Bill)")]
    assert deciding_class(sausage({"pay": 0.5, "settle": 0.5}, {"bill": 1})) is None


def test_rivals_that_a_reply_does_not_name_are_not_favoured(tmp_path):
    reply = {"id": "u", "hypotheses": [{"text": "bill", "words": [{"word": "bill", "confidence": 0.25}]}]}
    (tmp_path / "u.jsonl").write_text(json.dumps(reply))
    settings = cnviz.Settings(favour=3)
    alone = cnviz.analyse(cnviz.read_lattice(tmp_path / "u.jsonl"), RULES, settings)
    in_a_corpus = cnviz.evaluate(tmp_path, RULES).results("multilevel", settings).decisions[0]
    assert alone.probability == in_a_corpus.probability == pytest.approx(0.5)
