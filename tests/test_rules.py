import itertools
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cnviz import CnvizError, InputError, load_rules, parse_rules
from cnviz.rules import lint
from cnviz.rules.differences import diff
from cnviz.rules.editing import add_phrase, remove_phrase, rivalries
from cnviz.rules.interpretation import canonical
from cnviz.rules.templates import could_give
from tests.helpers import RULES, RULES_TEXT, SAMPLE, analysed

ORDERS = parse_rules("""
concepts:
  Size: {small: [small], 12oz: [twelve ounce]}
  Drink: {coffee: [coffee], iced: ["iced coffee", "cold (brew|coffee) [please]"]}
  Word: [no, on, 010, "d'appel", désolé]
interpretations:
  - {when: Drink, then: "Order(drink={Drink}, size={Size})"}
  - {when: not Drink, then: Other}
""")


@pytest.mark.parametrize(
    ("sentence", "meaning"),
    [
        ("a small iced coffee", "Order(drink=iced, size=small)"),
        ("twelve uh ounce cold brew", "Order(drink=iced, size=12oz)"),
        ("coffee or iced coffee", "Order(drink=coffee)"),
        ("twelve small ounce", "Other"),
        ("hello there", None),
        ("", None),
    ],
)
def test_interpretations(sentence, meaning):
    assert ORDERS.read(sentence).interpretation == meaning


@pytest.mark.parametrize("word", ["no", "ON", "010", "D’appel", unicodedata.normalize("NFD", "Désolé"), "no,"])
def test_scalars_are_words_whatever_their_case_form_or_apostrophe(word):
    assert ORDERS.read([word]).concepts == ["Word"]


@pytest.mark.parametrize("word", ["desole", "10", "False"])
def test_other_spellings_are_other_words(word):
    assert ORDERS.read([word]).concepts == []


def test_priority_and_negation():
    assert [RULES.read(s).rule.number for s in ("pay bill", "no longer pay bill", "cancel line bill")] == [1, 3, 2]


def test_equal_interpretations():
    assert canonical("Order(size=small, drink=tea)") == canonical("Order( drink=tea,size = small)")
    assert canonical("Gest(A,B)") != canonical("Gest(B,A)")
    assert canonical("Cancel") == canonical("cancel( )") != canonical("Cancel(all)")
    assert canonical("Turn(Thanks(), Bye)") == canonical("Turn(Thanks, Bye())")
    assert canonical("()") is not None


def patterns():
    """A phrase, and the word sequences that it stands for."""
    word = st.sampled_from("abc").map(lambda letter: (letter, {(letter,)}))

    def grow(parts):
        two = st.tuples(parts, parts)
        return st.one_of(
            two.map(lambda p: (f"{p[0][0]} {p[1][0]}", {x + y for x in p[0][1] for y in p[1][1]})),
            two.map(lambda p: (f"({p[0][0]}|{p[1][0]})", p[0][1] | p[1][1])),
            parts.map(lambda p: (f"[{p[0]}]", p[1] | {()})),
        )

    return st.recursive(word, grow, max_leaves=5)


@given(st.lists(patterns(), min_size=1, max_size=4), st.lists(st.sampled_from("abcx"), max_size=7))
def test_the_matcher_equals_brute_force_expansion(phrases, sentence):
    rules = parse_rules("concepts:\n" + "".join(f'  C{n}: ["{text}"]\n' for n, (text, _) in enumerate(phrases)))
    used = {word for _, sequences in phrases for sequence in sequences for word in sequence}
    words, expected = [word for word in sentence if word in used], []
    while words:
        fits = [
            (-len(s), n)
            for n, (_, sequences) in enumerate(phrases)
            for s in sequences
            if s and tuple(words[: len(s)]) == s
        ]
        length, n = min(fits, default=(-1, None))
        expected += [] if n is None else [f"C{n}"]
        words = words[-length:]
    assert rules.read(sentence).concepts == expected


def test_many_optional_parts_do_not_blow_up():
    rules = parse_rules('concepts: {A: ["' + " ".join(f"[w{n}]" for n in range(200)) + ' end"]}')
    assert [match.positions for match in rules.read("w3 w150 end").matches] == [[0, 1, 2]]
    assert len(rules.matcher.main.automaton.owner) < 1000


@pytest.mark.parametrize(
    ("word", "reject", "why"),
    [
        ("<sil>", "", "no word"),
        ("<reject>", "markers: ['<reject>']", "marker <reject>"),
        ("uh", "without_concept: true", "no concept"),
    ],
)
def test_first_pass(word, reject, why):
    rules = parse_rules(f"{RULES_TEXT}reject: {{{reject}}}")
    arcs = [(0, 1, word, 0.4), (0, 1, "bill", 0.3), (0, 1, "bill", 0.3)]
    assert why in analysed([0, 1], arcs, rules=rules).rejected
    assert analysed([0, 1], arcs, rules=rules).interpretation is None
    assert analysed([0, 1], arcs, rules=rules, first_pass=False).interpretation == "Info(Bill)"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (RULES_TEXT.replace("Stop and Line", "Stop and Lines"), 9, "did you mean Line?"),
        (RULES_TEXT.replace("  Line:", "  Pay:"), 5, "already on line 2"),
        (RULES_TEXT.replace("no longer", "no (longer"), 4, "bracket"),
        (RULES_TEXT.replace("[line]", "[line"), 5, "close each bracket"),
        (RULES_TEXT.replace("  Line:", "   Line:"), 5, "line up"),
        (RULES_TEXT.replace("  Line:", " Line:"), 5, "line up"),
        (RULES_TEXT.replace("  Line:", "Line:"), 5, "check its indent"),
        (RULES_TEXT.replace("    then: Stop", "     then: Stop"), 10, "line up"),
        (RULES_TEXT.replace("    then: Stop", "  then: Stop"), 10, "line up"),
        (RULES_TEXT.replace("  Line:", "\tLine:"), 5, "indented with a tab"),
        (RULES_TEXT.replace("Line: ", "Line "), 5, "put a colon after “Line”"),
        (RULES_TEXT.replace("Pay: ", "Pay "), 2, "put a colon after “Pay”"),
        (RULES_TEXT.replace("concepts:", "concepts"), 1, "put a colon after “concepts”"),
        (RULES_TEXT.replace("when: Stop", "when Stop"), 9, "put a colon after “when”"),
        (RULES_TEXT.replace("- when: Stop", "-when: Stop"), 9, "between the dash"),
        (RULES_TEXT.replace("Line: ", "Line:"), 5, "space after the colon"),
        (RULES_TEXT.replace("Pay: ", "Pay:"), 2, "space after the colon"),
        (RULES_TEXT.replace("then: Stop", "then:Stop"), 10, "space after the colon"),
        ("concepts:\n  Line:[line]\n", 2, "space after the colon"),
        (RULES_TEXT.replace("Line: ", "Line:\xa0"), 5, "no-break space"),
        (RULES_TEXT.replace("[line]", "[line [fixed]]"), 5, "put quotes round a phrase"),
        (RULES_TEXT.replace("[line]", "[fixed] line"), 5, "put quotes round a phrase"),
        (RULES_TEXT.replace("[line]", "['line]"), 5, "quotation mark"),
        (RULES_TEXT.replace("[line]", "@line"), 5, "put quotes round"),
        (RULES_TEXT.replace("    then: Stop(Line)\n", ""), 9, "no then:"),
        (RULES_TEXT.replace("interpretations", "interpretation"), 6, "did you mean interpretations?"),
        (RULES_TEXT.replace("when: Bill", "when: " + "(" * 60 + "Bill" + ")" * 60), 11, "limit of 50"),
        ("concepts: " + "[" * 5000, 1, "limit of 50"),
        ("", 1, "empty"),
    ],
)
def test_a_fault_names_its_line(text, line, cause):
    with pytest.raises(InputError) as raised:
        parse_rules(text, "mine.yaml")
    assert str(raised.value).startswith(f"mine.yaml, line {line}: ")
    assert cause in raised.value.cause


def test_aliases_cannot_unfold_without_limit():
    text = "concepts:\n  a0: &a0 [x, x]\n" + "".join(f"  a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    with pytest.raises(InputError, match="unfold"):
        parse_rules(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_rule_file_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "r.yaml").write_bytes("concepts:\r\n  Payer: [régler]\r\n".encode(encoding))
    assert load_rules(tmp_path / "r.yaml").read("régler").concepts == ["Payer"]


def test_lint_finds_each_kind():
    text = (
        RULES_TEXT.replace("[line]", "[line, invoice]\n  Idle: [idle]") + "  - when: Bill and Line\n    then: Never\n"
    )
    found = {finding.kind: finding for finding in lint.check(text)}
    assert {kind: finding.line for kind, finding in found.items()} == {
        "shared-phrase": 5,
        "unused-concept": 6,
        "never-wins": 14,
    }
    assert "rule 3 (line 12" in found["never-wins"].message


def test_the_sample_rules_are_clean():
    assert lint.check((SAMPLE / "rules.yaml").read_text("utf-8")) == []


conditions = st.recursive(
    st.sampled_from("ABCD"),
    lambda parts: st.one_of(
        parts.map("not {}".format),
        st.tuples(parts, st.sampled_from(["and", "or"]), parts).map(lambda three: f"({' '.join(three)})"),
    ),
    max_leaves=4,
)


@given(st.lists(conditions, min_size=1, max_size=5))
def test_winners_and_shadowed_rules_equal_a_truth_table(whens):
    listed = "".join(f"  - {{when: {when}, then: R{n}}}\n" for n, when in enumerate(whens))
    rules = parse_rules(f"concepts: {{A: [a], B: [b], C: [c], D: [d]}}\ninterpretations:\n{listed}")
    winners = set()
    for values in list(itertools.product([False, True], repeat=4))[1:]:
        truth = dict(zip("ABCD", values, strict=True))
        winner = next((n for n, when in enumerate(whens) if eval(when, {}, truth)), None)
        assert rules.read([name for name in truth if truth[name]]).interpretation == (
            None if winner is None else f"R{winner}"
        )
        winners.add(winner)
    reported = {finding.line - 3 for finding in lint.warnings(rules) if finding.kind == "never-wins"}
    assert reported == set(range(len(whens))) - winners


@pytest.mark.parametrize(
    ("before", "where", "after"),
    [
        ("  A: [é]  # kept\n", ("A",), "  A: [é, new]  # kept\n"),
        ("  A:\n    - x  # kept\n  B: [y]\n", ("A",), "  A:\n    - x  # kept\n    - new\n  B: [y]\n"),
        ("  A: x\n", ("A",), "  A: [x, new]\n"),
        ("  A: x, y\n", ("A",), "  A: [x, y, new]\n"),
        ("  Panne: [x]\n", ("panne ",), "  Panne: [x, new]\n"),
        ("  A:\n    v: [x]\n", ("a", "V"), "  A:\n    v: [x, new]\n"),
        ("  A: [x]\n# kept\n", ("B",), "  A: [x]\n  B: [new]\n# kept\n"),
        ("  A:\n    v: [x]\n", ("A", "v"), "  A:\n    v: [x, new]\n"),
        ("  A:\n    v: [x]\n", ("A", "w"), "  A:\n    v: [x]\n    w: [new]\n"),
    ],
)
def test_adding_a_phrase_keeps_comments_and_order(before, where, after):
    assert add_phrase("concepts:\n" + before, "new", *where) == "concepts:\n" + after


@pytest.mark.parametrize("phrase", ["a, b", "#tag", "x: y", 'say "hi"', "<unk>", "*star", "[very] good", "no"])
def test_any_phrase_can_be_added(phrase):
    edited = add_phrase(RULES_TEXT, phrase, "Line")
    assert parse_rules(edited).phrases[-1].text == phrase
    assert [line[0] for line in diff(RULES_TEXT, edited).split("\n")[1:]] == [" ", "-", "+", " "]


def test_a_phrase_is_not_added_twice():
    with pytest.raises(CnvizError, match="already has"):
        add_phrase(RULES_TEXT, "Settle", "Pay")


@pytest.mark.parametrize(
    ("written", "phrases"),
    [
        (" reste, restant", ["reste", "restant"]),
        ("\n    - reste, restant\n    - solde", ["reste", "restant", "solde"]),
        (" oui (merci,|bien), non,", ["oui (merci,|bien)", "non"]),
        (' "oui, merci"', ["oui, merci"]),
    ],
)
def test_a_comma_outside_quotes_parts_phrases(written, phrases):
    assert [phrase.text for phrase in parse_rules(f"concepts:\n  A:{written}\n").phrases] == phrases


def test_adding_another_concepts_phrase_is_noticed():
    def warned(phrase, concept):
        return rivalries(RULES, parse_rules(add_phrase(RULES_TEXT, phrase, concept)))

    assert warned("Invoice", "Line") == ['Bill already has "invoice". A phrase gives one concept, and Bill would win.']
    assert warned("[the] line", "Pay") == ['Line already has "line". A phrase gives one concept, and Pay would win.']
    assert warned("telephone", "Line") == []


@pytest.mark.parametrize(
    ("then", "wanted", "values"),
    [
        ("Order(drink={Drink}, size={Size})", "Order(drink=tea, size=big)", {"Drink": "tea", "Size": "big"}),
        ("Order(drink={Drink}, size={Size})", "order(size=big,drink=tea)", {"Drink": "tea", "Size": "big"}),
        ("Order(drink={Drink}, size={Size})", "Order(drink=tea)", {"Drink": "tea", "Size": None}),
        ("Order(drink={Drink}, size={Size})", "Order(drink=tea, milk=soy)", None),
        ("Order(drink={Drink})", "Cancel(drink=tea)", None),
        ("Order(a={Drink}, b={Drink})", "Order(a=tea, b=mocha)", None),
        ("Order({Size}_{Drink})", "Order(big_tea)", {"Size": "big", "Drink": "tea"}),
        ("Turn({Hi}, {Bye})", "Turn(Bye)", {"Hi": None, "Bye": "bye"}),
        ("Turn({Hi}, {Bye})", "Turn(Thanks)", None),
        ("Order({Drink}, {Size})", "Order(big)", {"Drink": None, "Size": "big"}),
        ("Pay(Bill)", "Pay(Bill)", {}),
        ("Pay(Bill)", "Pay(Line)", None),
    ],
)
def test_the_values_with_which_a_rule_could_give_an_interpretation(then, wanted, values):
    concepts = "concepts: {Drink: {cola: a}, Size: {big: b}, Hi: c, Bye: d}"
    rules = parse_rules(f'{concepts}\ninterpretations: [{{when: Drink, then: "{then}"}}]')
    assert could_give(rules.interpretations[0].template, wanted, rules.known_values) == values


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[x, a, b]  # note", "[a, b]  # note"),
        ('[a, "x", b]', "[a, b]"),
        ("[x]", "[]"),
        ("x", "[]"),
        ("a, x", "[a]"),
        ("\n    - a\n    - x  # why\n    - b", "\n    - a\n    - b"),
        ("{one: [a], two: [b, x]}", "{one: [a], two: [b]}"),
    ],
)
def test_removing_a_phrase_leaves_the_rest_as_it_was(before, after):
    old, new = (f"concepts:\n  A: {body}\n  B: [c]\n" for body in (before, after))
    assert remove_phrase(old, next(one for one in parse_rules(old).phrases if one.text == "x")) == new
