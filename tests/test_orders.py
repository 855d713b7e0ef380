"""Tests of a value, the last value and all values; and the tests that a rule file holds."""

import itertools
import math
import random

import pytest
from click.testing import CliRunner

from cnviz.cli.rules import check
from cnviz.errors import CnvizError
from cnviz.explain.nearest import nearest_rules
from cnviz.explain.why import Need, unused
from cnviz.rules import lint
from cnviz.rules.alternatives import alternatives
from cnviz.rules.editing import pin
from cnviz.rules.interpretation import canonical, differing
from cnviz.rules.loader import parse_rules

CONCEPTS = """concepts:
  Drink: {latte: [latte], mocha: [mocha], iced tea: [iced tea]}
  Extra: {milk: [milk], cream: [cream]}
interpretations:
"""


def text_of(*rules):
    return CONCEPTS + "".join(f"  - when: {when}\n    then: {then}\n" for when, then in rules)


TEXT = text_of(("Drink = Iced Tea and not Extra=cream", "Tea()"), ("Drink", "O(d={Drink:last},x={Extra:all})"))
TEXT += "    say: a {Drink:last} [with {Extra:all}]\n"
RULES = parse_rules(TEXT)


@pytest.mark.parametrize(
    ("sentence", "interpretation", "wording"),
    [
        ("a latte no sorry a mocha", "O(d=mocha)", "a mocha"),
        ("latte milk cream milk", "O(d=latte,x=milk+cream)", "a latte with milk+cream"),
        ("latte iced tea mocha", "Tea()", "Tea()"),
        ("iced tea milk cream", "O(d=iced tea,x=milk+cream)", "a iced tea with milk+cream"),
    ],
)
def test_an_order_is_taken(sentence, interpretation, wording):
    reading = RULES.read(sentence)
    assert (reading.interpretation, reading.meaning.wording) == (interpretation, wording)
    assert set(reading.values) <= {"Drink", "Extra"}


def test_the_order_of_several_values_does_not_matter():
    assert canonical("O(x=milk + cream,d=a)") == canonical("O(d=a,x=cream+milk)") != canonical("O(d=a,x=cream)")
    assert [part.text for part in differing("O(d=a,x=milk+cream)", "O(d=b,x=cream+milk)")] == ["d=a"]
    assert canonical("O(n=+33)") != canonical("O(n=33+)")


def test_a_concept_with_a_colon_in_its_name_keeps_its_meaning():
    rules = parse_rules("concepts: {A: {x: x, y: y}, 'A:last': z}\ninterpretations: [{when: A, then: 'O({A:last})'}]")
    assert [rules.read(words).interpretation for words in ("x y", "x z")] == ["O()", "O(A:last)"]


@pytest.mark.parametrize(
    ("when", "then", "cause"),
    [
        ("Drink=late", "O()", "did you mean latte?"),
        ("Drnk=latte", "O()", "did you mean Drink?"),
        ("Drink", "O({Drink:lst})", "first, last or all"),
        ("Drink", "O({Drnk:last})", "did you mean Drink?"),
    ],
)
def test_faults(when, then, cause):
    (fault,) = [finding for finding in lint.check(text_of((when, then))) if finding.severity == "error"]
    assert cause in fault.message


def test_probabilities_equal_brute_force():
    dice = random.Random(1)
    for _ in range(60):
        row = []
        for _ in range(dice.randint(1, 6)):
            words = dice.sample(["latte", "mocha", "iced", "tea", "milk", "cream", None], 3)
            row.append(dict(zip(words, (0.5, 0.3, 0.2), strict=True)))
        expected = {}
        for path in itertools.product(*(choices.items() for choices in row)):
            key = canonical(RULES.read([word for word, _ in path if word]).interpretation)
            expected[key] = expected.get(key, 0) + math.prod(share for _, share in path)
        row = [{(word,) if word else (): share for word, share in choices.items()} for choices in row]
        found = {canonical(one.interpretation): one.probability for one in alternatives(row, RULES).ranked}
        assert found == pytest.approx(expected)


def test_shadowed_rules_equal_brute_force():
    dice, words = random.Random(2), ["latte", "mocha", "iced tea", "milk", "cream"]
    names = ["Drink", "Extra", "Drink=latte", "Drink=mocha", "Extra=milk", "Extra=cream"]
    sentences = [" ".join(some) for size in range(6) for some in itertools.combinations(words, size)]

    def condition():
        terms = [dice.choice(["", "", "not "]) + name for name in dice.sample(names, dice.randint(1, 2))]
        return dice.choice([" and ", " or "]).join(terms)

    for _ in range(200):
        rules = parse_rules(text_of(*((condition(), "O()") for _ in range(4))))
        winners = {rule.line for sentence in sentences if (rule := rules.read(sentence).rule)}
        reported = {finding.line for finding in lint.warnings(rules) if finding.kind == "never-wins"}
        assert reported == {rule.line for rule in rules.interpretations} - winners


@pytest.mark.parametrize(
    ("sentence", "wanted", "missing", "forbidding"),
    [
        ("latte milk", "O(d=latte,x=milk+cream)", [Need("Extra", "cream")], []),
        ("latte milk cream", "O(d=latte,x=milk)", [], ["Extra=cream"]),
        ("mocha latte", "O(d=mocha)", [Need("Drink", "mocha")], []),
        ("latte milk", "O(d=latte)", [], ["Extra"]),
        ("latte cream", "Tea()", [Need("Drink", "iced tea")], ["Extra=cream"]),
    ],
)
def test_why_not(sentence, wanted, missing, forbidding):
    (near,) = nearest_rules(RULES, RULES.read(sentence), wanted)
    assert (list(near.missing), [need.label for need in near.unwanted]) == (missing, forbidding)


def test_why_not_with_a_plus_in_the_rule_itself():
    rules = parse_rules(text_of(("Drink", "O({Drink}+{Extra})")))
    (near,) = nearest_rules(rules, rules.read("latte"), "O(latte+cream)")
    assert near.missing == (Need("Extra", "cream"),)


def test_what_was_found_and_not_used():
    rules = parse_rules(text_of(("Drink", "O({Drink})")))
    assert [(phrase.label, reason) for phrase, reason in unused(rules, rules.read("latte mocha milk latte mocha"))] == [
        ("Drink=mocha", "the rule takes the first Drink. {Drink:last} would take this one, and {Drink:all} every one."),
        ("Extra=milk", "rule 1 does not name Extra."),
    ]
    assert unused(RULES, RULES.read("latte milk cream")) == []
    forbidden = parse_rules(text_of(("Drink and not Extra", "Plain()"), ("Drink", "Fancy()")))
    assert unused(forbidden, forbidden.read("latte milk")) == []


def test_check_runs_the_tests(tmp_path):
    path = tmp_path / "rules.yaml"
    path.write_text(TEXT + "tests:\n  latte milk cream: O(x=cream+milk, d=latte)\n  hello:\n")
    assert CliRunner().invoke(check, [str(path)]).exit_code == 0
    path.write_text(path.read_text() + "  a mocha:\n")
    result = CliRunner().invoke(check, [str(path)])
    assert result.exit_code == 1
    assert 'line 13: warning: test fails: "a mocha" gives O(d=mocha), but should be rejected' in result.output


@pytest.mark.parametrize("wanted", [None, "O(d=latte,x=milk+cream)", "O(a: #b)"])
@pytest.mark.parametrize("sentence", ["a latte", "hello", "<unk> well: #1, “no”"])
@pytest.mark.parametrize(
    "text",
    [
        TEXT + "# kept",
        "tests: # kept\n" + TEXT,
        TEXT + "tests:\n  Hello:  # kept\n  mocha: O(d=mocha)\n",
        TEXT + "tests:\n    mocha: O(d=mocha)\n    hello: Hi() # kept",
        TEXT + "tests: {hello: Hi()} # kept\n",
        "{concepts: {A: [a]}} # kept",
    ],
)
def test_pinning_keeps_the_rest_of_the_file(text, sentence, wanted):
    edited = pin(text, sentence, wanted)
    before = {test.sentence.lower(): test.wanted for test in parse_rules(text).tests}
    assert {test.sentence.lower(): test.wanted for test in parse_rules(edited).tests} == {**before, sentence: wanted}
    assert "# kept" in edited
    assert (TEXT in edited) == (TEXT in text)


def test_an_interpretation_that_cannot_be_read_is_not_pinned():
    with pytest.raises(CnvizError, match="Cannot pin"):
        pin(TEXT, "latte", "O(d=latte")
