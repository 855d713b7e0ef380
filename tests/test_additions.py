"""What a rule file lacks, and the edits that write it."""

import random
from itertools import product

import pytest

import cnviz
from cnviz import parse_rules
from cnviz.errors import CnvizError
from cnviz.rules.editing import add_concepts, add_rule
from cnviz.rules.interpretation import canonical
from cnviz.suggest.drafting.additions import Addition, Marked, NewPhrase
from cnviz.suggest.drafting.examples import Example
from cnviz.suggest.drafting.missing import additions, completed

RULES = """\
# A café. Its names are not the labels'.
concepts:
  Cup:   # what is drunk
    tea: [tea]
    latte: 'latte'
  Bulk: {small: [small], large: [large]}
  Halt:
    - cancel   # the commonest

interpretations:
  # Orders
  - when: Cup
    then: Order(drink={Cup}, size={Bulk})
  - when: Halt
    then: Cancel()
# The end
"""
SAID = {
    "a tea please": "Order(drink=tea)",
    "a large latte": "Order(drink=latte, size=large)",
    "a small tea": "Order(drink=tea, size=small)",
    "a latte please": "Order(drink=latte)",
    "cancel please": "Cancel()",
    "cancel": "Cancel()",
    "good morning": None,
}
VALUES = {"a mocha please": "Order(drink=mocha)", "a small cocoa": "Order(drink=cocoa, size=small)"}
PHRASES = {"a big tea": "Order(drink=tea, size=large)", "a big latte": "Order(drink=latte, size=large)"}
CUES = {"stop please": "Cancel()", "stop": "Cancel()"}
PRICES = {"cost of a tea": "Price(drink=tea)", "a latte cost please": "Price(drink=latte)"}
MILK = {"a soy latte": "Order(drink=latte, milk=soy)", "a large oat tea": "Order(drink=tea, size=large, milk=oat)"}
EVERYTHING = SAID | VALUES | PHRASES | CUES | PRICES | MILK


def examples(said, times=4):
    return [
        Example(f"{words}/{n}", tuple(words.split()), meaning) for words, meaning in said.items() for n in range(times)
    ]


def right(text, some):
    rules = parse_rules(text)
    given = (rules.after(one.prompt).read(one.words).interpretation for one in some)
    return {
        one.id for one, meaning in zip(some, given, strict=True) if canonical(meaning) == canonical(one.interpretation)
    }


def only_inserts(old, new):
    letters = iter(new)
    return all(letter in letters for letter in old)


def test_rules_that_lack_nothing():
    assert additions(parse_rules(RULES), examples(SAID)) == []
    assert completed(parse_rules(RULES), []) == (RULES, [])


@pytest.mark.parametrize(
    ("more", "described", "old", "new"),
    [
        (
            VALUES,
            "Add 2 values to Cup: cocoa, mocha.",
            "'latte'\n",
            "'latte'\n    cocoa: [cocoa]\n    mocha: [mocha]\n",
        ),
        (PHRASES, 'Add "big" to Bulk=large.', "[large]", "[large, big]"),
        (CUES, 'Add "stop" to Halt.', "commonest\n", "commonest\n    - stop\n"),
    ],
)
def test_phrases_go_under_the_files_own_names(more, described, old, new):
    [addition] = additions(parse_rules(RULES), examples(SAID | more))
    assert addition.described == described
    assert (addition.fixed, addition.broken) == ([one.id for one in examples(more)], [])
    assert addition.written(RULES) == RULES.replace(old, new)


@pytest.mark.parametrize("more", [PRICES, MILK])
def test_a_new_rule_goes_above_the_one_that_would_win(more):
    some = examples(SAID | more)
    [addition] = additions(parse_rules(RULES), some)
    text = addition.written(RULES)
    assert len(right(text, some)) == len(some)
    assert "drink={Cup}" in parse_rules(text).interpretations[0].then
    assert "  # Orders\n  - when: Cup\n" in text
    assert addition.written(text) == text


@pytest.mark.parametrize(("times", "offered"), [(1, 0), (2, 1)])
def test_no_rule_is_offered_for_one_example(times, offered):
    assert len(additions(parse_rules(RULES), examples(SAID) + examples({"help": "Help()"}, times))) == offered


def test_nothing_is_offered_that_fails_a_test():
    assert additions(parse_rules(RULES + "tests:\n  stop:\n"), examples(SAID | CUES)) == []


def test_a_value_goes_in_the_part_that_lists_the_others():
    text = """\
parts:
  Pot: {savings: [savings], current: [current]}
concepts:
  Source: ["from {Pot}"]
  Target: ["to {Pot}"]
interpretations:
  - when: Source or Target
    then: Move(from={Source}, to={Target})
"""
    pots = ["savings", "current", "joint"]
    said = {f"move from {a} to {b}": f"Move(from={a}, to={b})" for a in pots for b in pots if a != b}
    assert completed(parse_rules(text), examples(said))[0] == text.replace("[current]}", "[current], joint: [joint]}")


@pytest.mark.parametrize("seed", range(6))
def test_any_subset_loads_and_only_inserts(seed):
    rng = random.Random(seed)
    lost = rng.choice(["", "    tea: [tea]\n", "  - when: Halt\n    then: Cancel()\n", "small: [small], "])
    old, some = RULES.replace(lost, ""), examples(EVERYTHING)
    offered, before = additions(parse_rules(old), some), right(old, some)
    gains = [len(one.fixed) - len(one.broken) for one in offered]
    assert len(gains) > 3 and gains == sorted(gains, reverse=True) and gains[-1] > 0
    for one in offered:
        after = right(one.written(old), some)
        assert (set(one.fixed), set(one.broken)) == (after - before, before - after)
    for _ in range(8):
        text = old
        for one in (one for one in offered if rng.random() < 0.5):
            text = one.written(text)
        assert parse_rules(text) and only_inserts(old, text)
        lines = iter(text.split("\n"))  # a line changes only where a list on it grows
        assert all(line in lines for line in old.split("\n") if "[" not in line)
    assert len(right(completed(parse_rules(old), some)[0], some)) == len(some)


def test_the_command_and_the_function_write_every_addition(cli, tmp_path):
    rows = [f"{n}\t{' '.join(one.words)}\t{one.interpretation}\ttrain" for n, one in enumerate(examples(PHRASES))]
    rows += ["a\ta big tea\tOrder(drink=tea, size=large)\ttest", "b\ta mocha\tOrder(drink=mocha)\ttest"]
    rows += [f"c{n}\ta tea\tOrder(drink=tea)\ttrain" for n in range(4)]
    rows += [f"d{n}\ta latte\tOrder(drink=latte)\ttrain" for n in range(4)]
    (tmp_path / "calls.tsv").write_text("\n".join(["id\treference\tinterpretation\tsplit", *rows]))
    (tmp_path / "old.yaml").write_text(RULES, "utf-8")
    result = cli("draft", "calls.tsv", "--rules", "old.yaml", "-o", "new.yaml")
    assert result.stderr.splitlines()[-2:] == [
        'Add "big" to Bulk=large. Fixes 8, breaks 0.',
        "Made 1 addition from 16 examples. Meaning errors on the 2 set aside: 50.0% on what was said (was 100.0%).",
    ]
    wanted = RULES.replace("[large]", "[large, big]")
    assert (tmp_path / "new.yaml").read_text("utf-8") == wanted == cnviz.draft("calls.tsv", rules="old.yaml").text
    assert "not both" in cli("draft", "calls.tsv", "--rules", "old.yaml", "--language", "en", status=1).stderr


LAYOUTS = [
    "concepts:\n  A: [a]",
    "concepts:\n  A: [a]\ninterpretations:  # none yet\ntests:\n  b:\n",
    "concepts: {A: [a]}\ninterpretations: []\n",
    "{concepts: {A: [a]}}",
    "{concepts: {A: [a]}, interpretations: [{when: A, then: X}, {when: not A, then: Y}]}",
    "interpretations:\n- when: A\n  then: X\n# why\n-\n  when: not A\n  then: >\n    Y\nconcepts:\n    A: a\n",
    "  Concepts:\n    A: [a]\n  Interpretations:\n      -   {when: A, then: X}  # one\n",
]


@pytest.mark.parametrize("old", LAYOUTS)
def test_a_rule_and_a_concept_fit_any_layout(old):
    thens = [rule.then for rule in parse_rules(old).interpretations]
    text = add_concepts(old, {"P": {"one": ["p"]}}, "parts")
    text = add_concepts(text, {"B": {None: ["b", "c {P}"]}, "C": {"two": ["q"]}})
    assert parse_rules(text).read("c p q").concepts == ["B=one", "C=two"]
    for at in range(len(thens) + 1):
        new = add_rule(text, "(A or B) and B", "Z(b={B:last}, c=#1)", at + 1 if at < len(thens) else None)
        assert [rule.then for rule in parse_rules(new).interpretations] == [
            *thens[:at],
            "Z(b={B:last}, c=#1)",
            *thens[at:],
        ]
        assert only_inserts(old, new)


def test_a_rule_or_a_concept_that_would_not_load():
    with pytest.raises(CnvizError, match='unknown concept "Milk"'):
        add_rule(RULES, "Milk", "Order()")
    with pytest.raises(CnvizError, match="Cannot add Cup"):
        add_concepts(RULES, {"Cup": {None: ["cup"]}})


@pytest.mark.parametrize("first", ["pay bill", "'pay {Bill}'"])
def test_an_addition_changes_no_example_beyond_those_that_are_read_again(first):
    dice, words = random.Random(0), ["pay", "my", "bill", "cut", "off", "line", "um"]
    text = f"concepts:\n  Pay: [{first}]\n  Stop: ['cut [off] line']\n  Bill: [bill]\ninterpretations:\n"
    text += "".join(f"  - when: {name}\n    then: Do({name})\n" for name in ("Stop", "Pay", "Bill"))
    examples = [Example(str(n), tuple(dice.choices(words, k=dice.randint(1, 6))), None) for n in range(150)]
    marked, changed = Marked.of(parse_rules(text), examples), 0
    for shape, one, other in product(["{} {}", "[{}] {}", "{}|{}", "{} ... {}"], words[1:], words[:4]):
        after = marked.after(Addition(phrases=[NewPhrase("Stop", None, shape.format(one, other))]))
        afresh = Marked.of(after.rules, examples)
        assert [one.facts for one in after.meanings] == [one.facts for one in afresh.meanings]
        changed += len(marked.altered(after))
    assert changed
