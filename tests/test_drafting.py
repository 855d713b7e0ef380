"""Rules drafted from references."""

import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnviz
from cnviz.corpus.files import open_corpus
from cnviz.errors import CnvizError
from cnviz.locations import ENGLISH_SAMPLE
from cnviz.rules import lint
from cnviz.rules.interpretation import canonical
from cnviz.suggest.drafting.drafter import outline
from cnviz.suggest.drafting.examples import Example, examples_of
from cnviz.suggest.drafting.heads import stems
from tests.helpers import COFFEE, command


def drafted(pairs, language=""):
    return outline([Example(str(n), tuple(said.split()), *meant) for n, (said, *meant) in enumerate(pairs)], language)


def means(found, said, prompt=None):
    return canonical(cnviz.parse_rules(found.text).after(prompt).read(said).interpretation)


ORDERS = [
    (f"{opening} {size} {said}", f"Order(drink={drink}, size={size})")
    for opening in ("i want a", "one", "give me a")
    for size in ("small", "large")
    for said, drink in (("tea", "tea"), ("iced tea", "iced_tea"), ("cuppa", "tea"), ("joe", "coffee"))
]


def test_values_get_their_own_spelling_and_the_words_that_go_with_them():
    found = drafted(ORDERS)
    assert found.concepts == {
        "Drink": {"coffee": ["joe"], "iced_tea": ["iced tea"], "tea": ["tea", "cuppa"]},
        "Size": {"large": ["large"], "small": ["small"]},
    }
    assert [rule.then for rule in found.rules] == ["Order(drink={Drink}, size={Size})"]
    assert lint.check(found.text) == []


def test_a_word_that_is_there_once_by_accident_is_no_phrase():
    found = drafted([*ORDERS, ("some air please", "Order(drink=cola)"), ("a cocoa", "Order(drink=cocoa)")])
    assert "cola" not in found.concepts["Drink"]
    assert "    cocoa: [cocoa]  # seldom seen\n" in found.text
    assert "    coffee: [joe]\n" in found.text


def test_roles_share_a_part_and_numbers_and_dates_are_built_in():
    accounts, sums = ("savings", "current", "joint"), {"ten": 10, "two hundred and six": 206, "forty five": 45}
    pairs = [
        (
            f"move {said} pounds from my {one} to {other} on may {day}",
            f"Move(amount={value}, from={one}, to={other}, on=05-0{day})",
        )
        for day, (said, value) in enumerate(sums.items(), 1)
        for one in accounts
        for other in accounts
        if one != other
    ]
    found = drafted(pairs)
    assert (found.language, found.concepts["Amount"], len(found.parts)) == ("en", {None: ["{money}"]}, 1)
    wanted = "Move(amount=7.50, from=joint, to=savings, on=12-24)"
    assert means(found, "to savings from joint £7.50 the twenty fourth of december") == canonical(wanted)


def test_heads_are_told_by_words_their_endings_pairs_and_prompts():
    pairs = [
        *(
            (f"{verb} {thing}{ending} {n}", f"{verb}_{thing}()")
            for verb in ("start", "cancel")
            for thing in ("alarm", "timer")
            for ending in ("", "s")
            for n in "xyz"
        ),
        *(
            (f"sure {n}", meant, prompt)
            for meant, prompt in (("Pay", "ask_pay"), ("Leave", "ask_leave"))
            for n in "abcd"
        ),
    ]
    found = drafted(pairs)
    assert means(found, "my timers cancel them") == "cancel_timer"
    assert [means(found, "sure", prompt) for prompt in ("ask_pay", "ask_leave")] == ["pay", "leave"]


def test_an_ending_is_one_that_many_words_take():
    words = [word + ending for word in "song list lamp note mail news door call play".split() for ending in ("", "s")]  # noqa: SIM905
    found = stems([*words, "cook", "cookies"])
    assert (found["songs"], found["cookies"]) == ("song", "cookies")


def test_what_is_never_meant_beside_a_value_gets_a_rule_of_its_own():
    pairs = [(f"{price} price {n}", f"Turn(price={price})") for price in ("cheap", "dear") for n in "abc"]
    found = drafted([*pairs, *((f"the price {n}", "Turn(AskPrice)") for n in "abc")])
    assert [means(found, said) for said in ("dear price", "what price")] == ["turn(price=dear)", "turn(askprice)"]


@given(st.integers(0, 10**9))
def test_whatever_the_labels_the_draft_loads_or_says_why_not(seed):
    rng = random.Random(seed)
    words = ["a", "no", "[x]", "{y}", "#", "l'eau", "灯", "5", "and", "it:", '"q"', "*", "a,b", "..."]
    values = ["a", "no", "5", "7", "a+no", "x: y", "F(a)", "#", "{z}", "not", "l'eau", "", "灯"]
    heads = ["A", "or", "b c", "É#", "", "{h}", "A(", "- x"]

    def meant():
        arguments = [rng.choice(["", "k=", "prompt=", "m n="]) + rng.choice(values) for _ in range(rng.randint(0, 2))]
        return rng.choice([None, *[f"{rng.choice(heads)}({', '.join(arguments)})"] * 5])

    pairs = [(" ".join(rng.choices(words, k=3)), meant(), rng.choice(["", "p", "not", "a b"])) for _ in range(6)] * 4
    try:
        text = drafted(pairs, rng.choice(["", "fr"])).text
    except CnvizError as error:
        assert "no rule can be drafted" in str(error)
    else:
        assert cnviz.parse_rules(text).interpretations


def table(rows):
    lines = ("\t".join([f"u{n}", *row]) for n, row in enumerate(rows))
    Path("calls.tsv").write_text("\n".join(["id\treference\tinterpretation\tsplit", *lines]), "utf-8")


def test_the_command_does_not_learn_from_what_is_set_aside_and_reports_on_it(cli):
    held = [
        ("a large cocoa", "Order(drink=cocoa, size=large)", "test"),
        ("small tea", "Order(drink=tea, size=small)", "test"),
    ]
    table([*((*pair, "train") for pair in ORDERS), *held])
    said = cli("draft", "calls.tsv", "--output", "rules.yaml").stderr
    assert (
        said == "Drafted 2 concepts and 1 rule from 24 examples. "
        "Meaning errors on the 2 set aside: 50.0% on what was said.\n"
    )
    assert "cocoa" not in Path("rules.yaml").read_text()
    assert cnviz.draft("calls.tsv").text == Path("rules.yaml").read_text()


def test_the_command_leaves_an_existing_file_alone(cli):
    table([(*pair, "") for pair in ORDERS])
    Path("rules.yaml").write_text("mine")
    assert "already exists" in cli("draft", "calls.tsv", "--output", "rules.yaml", status=1).stderr
    assert Path("rules.yaml").read_text() == "mine"


def test_with_no_transcripts_it_learns_from_what_was_heard(cli):
    Path("calls.jsonl").write_text(
        "".join(f'{{"id": "u{n}", "hypotheses": [{{"text": "{said}"}}]}}\n' for n, (said, _) in enumerate(ORDERS))
    )
    Path("calls.tsv").write_text(
        "id\tinterpretation\n" + "".join(f"u{n}\t{meant}\n" for n, (_, meant) in enumerate(ORDERS))
    )
    assert cnviz.draft(".").rules.read("large cuppa").interpretation == "Order(drink=tea, size=large)"


@pytest.mark.skipif(not COFFEE.is_dir(), reason="the public files in ../shared are absent")
def test_on_real_orders_that_were_set_aside():
    assert cnviz.draft(COFFEE / "utterances.tsv", set_aside=True).ier_on_transcripts < 5


def test_every_drafted_rule_gives_some_example_its_head():
    for switched_on in False, True:
        examples, _ = examples_of(open_corpus([ENGLISH_SAMPLE]).references, switched_on)
        assert all(rule.support for rule in outline(examples).rules)


@pytest.mark.skipif(not Path("/dev/stdout").exists(), reason="no file stands for standard output here")
def test_a_draft_can_be_written_to_a_pipe():
    result = command("draft", ENGLISH_SAMPLE / "utterances.tsv", "--output", "/dev/stdout")
    assert (result.returncode, result.stdout[:14]) == (0, "# Drafted from")
