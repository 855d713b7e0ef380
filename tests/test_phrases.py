"""Parts, word-for-word phrases, optional letters, tokens and prompts, in sentences and in networks."""

import math
import pickle
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnviz
from cnviz.rules import lint
from cnviz.rules.interpretation import canonical
from tests.test_decision import brute_force, sausage

BANK = cnviz.parse_rules("""
language: en
parts:
  Account: {savings: [savings], current: [current, checking]}
  polite: [please, "(can|could) you"]
concepts:
  From: ["from [my] {Account}"]
  To: ["(to|into) [my] {Account}"]
  Amount: ["{money}"]
  Count: ["{number}"]
  Code: ["{digits 3}"]
  Day: ["{date}"]
  Stop: ["[{polite}] stop ... now"]
  Bill: [pay bill]
interpretations:
  - when: prompt=ask_code and Code
    then: Code(number={Code})
  - when: Amount and To=savings and not From
    then: Save(amount={Amount})
  - when: Amount or To
    then: Move(amount={Amount}, from={From}, to={To}, on={Day})
    confirm: always
  - when: Stop
    then: Stop
    confirm: 95%
  - when: Bill
    then: Pay
  - when: Count or Day
    then: Other({Count:all}, {Day})
""")


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("move two hundred and fifty pounds to my savings", "Save(amount=250)"),
        ("£9.99 into checking from savings on May 2nd", "Move(amount=9.99, from=savings, to=current, on=05-02)"),
        ("to uh my savings", "Move(to=savings)"),
        ("to leave savings", None),
        ("could you stop the whole thing now", "Stop"),
        ("stop savings now", None),
        ("pay the water bill", "Pay"),
        ("twenty pounds on friday five", "Move(amount=20)"),
    ],
)
def test_sentences(said, meant):
    assert canonical(BANK.read(said).interpretation) == canonical(meant)


def test_a_match_covers_its_own_words_and_not_those_that_it_jumps():
    assert [match.positions for match in BANK.read("so please stop the thing now").matches] == [[1, 2, 5]]
    assert BANK.read("to savings").concepts == ["To=savings"]


def test_a_prompt_decides_a_rule_and_a_tie():
    assert BANK.read("447").interpretation == "Other(447)"
    assert BANK.after("Ask_Code").read("447").interpretation == "Code(number=447)"
    assert BANK.after("ask_code").read("hello").interpretation is None
    assert BANK.after("ask_code").after("anything else") is BANK
    assert pickle.loads(pickle.dumps(BANK.after("ask_code"))).prompt == "ask_code"


def test_a_rule_has_its_own_level():
    assert [rule.confirm for rule in BANK.interpretations] == [None, None, math.inf, 0.95, None, None]


def concepts(head, phrase, said):
    return cnviz.parse_rules(f'{head}\nconcepts:\n  X: ["{phrase}"]\n  Y: [zzz]\n').read(said).concepts


@pytest.mark.parametrize(
    ("head", "phrase", "yes", "no"),
    [
        ("", "lamp[s]", "lamps", "s"),
        ("", "dimm(e|en)", "dimmen", "dimm e"),
        ("", "[un]lock it", "unlock it", "un it"),
        ("", "(a|b)(c|d)", "a d", "ad"),
        ("", "no cheese", "no i said cheese", "no zzz cheese"),
        ("adjacent: true", "no cheese", "no um cheese", "no i said cheese"),
        ("adjacent: true", "no ... cheese", "no more cheese", "no zzz cheese"),
        ("", "minute", "minute", "5-minute"),
        ("language: en", "5 minute", "a 5-minute timer", "25-minute"),
        ("language: en", "check-in", "check in", "check bags in"),
        ("language: en", "don", "don", "don't"),
        ("language: fr", "entrée", "allume dans l'entrée", "rentrée"),
        ("language: fr", "(la |l')entrée", "L’entrée", "entrée"),
        ("language: tr", "ısıtıcı", "Isıtıcı kapat.", "İsıtıcı"),
        ("language: tr", "İkinci", "ikinci", "ıkıncı"),
        ("", "书房", "打开书房的灯。", "书的房"),
        ("", "打开 灯", "打 开书房的灯", "打了开灯"),
        ("", "テレビ", "テ レ ビを", "テレホビ"),
    ],
)
def test_what_a_phrase_matches(head, phrase, yes, no):
    assert (concepts(head, phrase, yes), "X" in concepts(head, phrase, no)) == (["X"], False)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('parts:\n  A: ["x {B}"]\n  B: ["y {A}"]\nconcepts:\n  C: ["{A}"]', 3, "circle: A → B → A"),
        ('concepts:\n  C: ["buy {item}"]', 2, 'unknown part "item"'),
        ('language: en\nconcepts:\n  C: ["{mony}"]', 3, "did you mean money"),
        ('concepts:\n  C: ["{money}"]', 2, "language: en"),
        ('language: de\nconcepts:\n  C: ["{money}"]', 3, "reads en, fr"),
        ('language: en\nconcepts:\n  C: ["{number 5..1}"]', 3, "backwards"),
        ("language: English\nconcepts:\n  C: [a]", 1, "code such as"),
        ("concepts:\n  C: [a]\ninterpretations:\n  - {when: C, then: D, confirm: 95}", 4, "always, never"),
        ('concepts:\n  C: ["x' + "(a|b)" * 11 + '"]', 2, "spellings"),
    ],
)
def test_faults(text, line, cause):
    (fault,) = [finding for finding in lint.check(text) if finding.severity == "error"]
    assert (fault.line, cause in fault.message) == (line, True)


def test_parts_within_parts_are_not_written_out():
    parts = "".join(f'  P{n}: ["{{P{n + 1}}} [{{P{n + 1}}}]"]\n' for n in range(40))
    rules = cnviz.parse_rules(f'parts:\n{parts}  P40: [a]\nconcepts:\n  C: ["{{P0}}"]\n')
    assert [match.positions for match in rules.read("a " * 6).matches] == [list(range(6))]


def drawn_phrase(rng, part):
    """A phrase over single letters, and a regular expression for it when it is read word for word."""
    items = [("a", "a"), ("b", "b"), ("c", "c"), ("[b]", "b?"), ("(a|c b)", "(?:a|cb)"), ("{P}", f"(?:{part})")]
    some = [rng.choice(items[:3] + items[4:]), *rng.choices([*items, ("... c", "x*c")], k=rng.randint(0, 2))]
    return " ".join(text for text, _ in some), "".join(pattern for _, pattern in some)


@given(st.integers(0, 10**9))
def test_the_matcher_equals_regular_expressions(seed):
    rng = random.Random(seed)
    phrases = [drawn_phrase(rng, "ab|c") for _ in range(3)]
    text = "adjacent: true\nparts:\n  P: [a b, c]\nconcepts:\n  Z: [z a b c]\n"
    rules = cnviz.parse_rules(text + "".join(f'  C{n}: ["{phrase}"]\n' for n, (phrase, _) in enumerate(phrases)))
    said, expected, at = "".join(rng.choices("abcx", k=8)), [], 0
    while at < len(said):
        ends = range(len(said), at, -1)
        fits = ((end, n) for end in ends for n, (_, regex) in enumerate(phrases) if re.fullmatch(regex, said[at:end]))
        at, number = next(fits, (at + 1, None))
        expected += [] if number is None else [(f"C{number}", at - 1)]
    assert [(match.phrase.concept, match.positions[-1]) for match in rules.read(list(said)).matches] == expected


WORDS = "twenty five 5 hundred and pounds fifty-five to my savings may first the uh dog stop now pay bill !NULL".split()  # noqa: SIM905


@given(st.integers(0, 10**9), st.sampled_from([None, "ask_code"]))
def test_the_probability_of_each_value_equals_brute_force(seed, prompt):
    rng, rules = random.Random(seed), BANK.after(prompt)
    slots = [{word: rng.uniform(0.1, 1) for word in rng.sample(WORDS, 3)} for _ in range(rng.randint(1, 5))]
    analysis = sausage(*slots, rules=rules, prune_ratio=math.inf, first_pass=False)
    found = {canonical(one.interpretation): one.probability for one in analysis.alternatives}
    assert found == pytest.approx(brute_force(analysis.classes, rules), abs=1e-8)


def test_a_corpus_tells_an_empty_word_from_none_and_from_a_hesitation(tmp_path):
    middle = {"dog": 0.3, "cat": 0.25, "uh": 0.05, "!NULL": 0.4}
    arcs = [(0, 1, "to", 1), *((1, 2, word, p) for word, p in middle.items()), (2, 3, "savings", 1)]
    lines = [f"J={n} S={a} E={b} W={word} a={math.log(p)}" for n, (a, b, word, p) in enumerate(arcs)]
    (tmp_path / "u.slf").write_text("\n".join(["N=4 L=6", *(f"I={n} t={n}" for n in range(4)), *lines]))
    evaluation = cnviz.evaluate(tmp_path, BANK, options=cnviz.ReadOptions(acoustic_scale=1))
    assert evaluation.results().probabilities[0] == pytest.approx(0.45)


def test_ten_noisy_digits_take_bounded_work():
    rules = cnviz.parse_rules(
        'language: en\nconcepts:\n  N: ["{digits 10}"]\ninterpretations:\n  - {when: N, then: "N({N})"}'
    )
    analysis = sausage(*[{"five": 0.9, "nine": 0.06, "four": 0.03, "fine": 0.01}] * 10, rules=rules)
    assert analysis.interpretation == "N(5555555555)"
    assert analysis.probability == pytest.approx(0.9**10, abs=0.005)
    assert analysis.decision.alternatives.steps < 100_000
