"""Lint, edits and suggestions for rules with parts, built-ins, word-for-word phrases and prompts."""

import random

import pytest

import cnviz
from cnviz import Settings, parse_rules
from cnviz.errors import CnvizError
from cnviz.rules import lint
from cnviz.rules.editing import add_phrase, remove_phrase
from cnviz.rules.model import Phrase
from cnviz.rules.phrases import parse_phrase
from cnviz.suggest.affected import WordIndex
from cnviz.suggest.coverage import coverage
from cnviz.suggest.proposals import Kind, Proposal, proposals
from tests.test_suggestions import corpus, suggested

BANK = """\
language: en
parts:
  Account: {savings: [savings], current: [current]}
concepts:
  To: ["to [my] {Account}", "for {Account}"]
  Amount: ["{number}"]
  Pay: [pay, settle up]
interpretations:
  - {when: To or Amount, then: "Move(amount={Amount}, to={To})"}
  - {when: Pay, then: Pay}
"""


def kinds(text):
    return [finding.kind for finding in lint.check(text)]


def one_concept(phrases):
    return f"language: en\nconcepts:\n  A: {phrases}\ninterpretations: [{{when: A, then: X}}]"


@pytest.mark.parametrize(
    "phrase", ["<N> minutes", "add * now", "1..100", "{1..9}", "{list:slot}", "/10/ tea", "tea {out=1}", "(a;b)"]
)
def test_pasted_syntax_is_named(phrase):
    assert "pasted-syntax" in kinds(one_concept(f'["{phrase}"]'))


@pytest.mark.parametrize("phrases", ['["{number 1..12}", "a ... b", "1/2/3", <unk>]', '["1,000"]', "[1, 100]"])
def test_our_own_syntax_is_not(phrases):
    assert not {"pasted-syntax", "split-number"} & {*kinds(one_concept(phrases))}


@pytest.mark.parametrize("phrases", ["[1,000]", "1,000", "[a, pay 2,500 now]", "\n    - 1,000"])
def test_a_number_that_yaml_splits(phrases):
    assert kinds(one_concept(phrases)) == ["split-number"]


def test_a_list_of_numbers_but_not_one_of_numbered_things():
    (finding,) = lint.check(one_concept("{5: [five minutes], 10: [ten minutes]}"))
    assert "{number 5..10}" in finding.message
    assert kinds(one_concept("{1: [sales], 2: [support]}")) == []


def test_unused_and_circular_parts():
    assert kinds(BANK) == []
    assert kinds(BANK.replace("parts:", "parts:\n  polite: [please]")) == ["unused-part"]
    circle = 'concepts: {A: ["x {B}"], B: ["y {A}"]}\ninterpretations: [{when: A, then: X}]'
    assert any("circle" in finding.message for finding in lint.check(circle))
    assert kinds(circle.replace("y {A}", "y")) == []


@pytest.mark.parametrize("phrase", ["to savings", "seven", '"{number}"'])
def test_phrases_shared_through_braces(phrase):
    assert kinds(BANK.replace("settle up", phrase)) == ["shared-phrase"]


def test_a_prompt_settles_a_shared_phrase():
    assert kinds(BANK.replace("settle up", '"{number}"').replace("when: Pay", "when: Pay and prompt=a")) == []


@pytest.mark.parametrize(
    ("first", "second", "never"),
    [
        ("A and prompt=a", "A", False),
        ("A and prompt=a", "prompt=b", False),
        ("A", "prompt=a", True),
        ("A and prompt=a", "prompt=b and prompt=c", True),
    ],
)
def test_never_wins_with_prompts(first, second, never):
    text = f"concepts: {{A: [a]}}\ninterpretations: [{{when: {first}, then: X}}, {{when: {second}, then: Y}}]"
    assert kinds(text) == ["never-wins"] * never


def test_a_phrase_goes_where_its_value_is_listed():
    assert add_phrase(BANK, "nest egg", "To", "Savings") == BANK.replace("[savings]", "[savings, nest egg]")
    assert add_phrase(BANK, "isa", "To", "isa") == BANK.replace("[current]", "[current], isa: [isa]")
    assert parse_rules(add_phrase(BANK, "into {Account}", "To")).read("into savings").values == {"To": "savings"}
    with pytest.raises(CnvizError, match="braces"):
        add_phrase(BANK, "fiver", "Amount", "5")


def test_a_matched_phrase_is_removed_as_written():
    (match,) = parse_rules(BANK).read("for savings").matches
    assert remove_phrase(BANK, match.phrase) == BANK.replace(', "for {Account}"', "")


def test_suggestions_for_parts_and_none_for_built_ins(cli, tmp_path):
    calls = [("to my nest", "to my nest", "Move(to=savings)"), ("fiver", "fiver", "Move(amount=5)")]
    calls += [("pay for current", "pay for current", "Pay")]
    assert suggested(cli, corpus(tmp_path, *calls * 2, rules=BANK)) == [
        ("gap", "nest", "Account", ["u0", "u3"], []),
        ("harmful", "for {Account}", "To", ["u2", "u5"], []),
    ]


def test_figures_for_words_are_no_mishearing(cli, tmp_path):
    rules = 'concepts: {N: {13: [thirteen], 30: [thirty]}}\ninterpretations: [{when: N, then: "N({N})"}]'
    calls = [("thirteen", "13", "N(13)"), ("thirty", "dirty", "N(30)")] * 2
    found = suggested(cli, corpus(tmp_path, *calls, rules=rules))
    assert [one[:2] for one in found] == [("gap", "13"), ("mishearing", "dirty")]


def test_word_for_word_proposals_are_contiguous(tmp_path):
    folder = corpus(tmp_path, ("clear the debt", "clear the debt", "Pay"), rules=BANK + "adjacent: true")
    texts = {one.phrase.text for one in proposals(cnviz.evaluate(folder, jobs=1, methods=[]))}
    assert texts == {"clear", "the", "debt", "clear the", "the debt", "clear the debt"}


def test_the_screening_misses_nothing(tmp_path):
    dice, settings = random.Random(0), Settings()
    words = ["to", "my", "savings", "nest", "nest-egg", "twenty", "uh", "five", "settle", "up", "pay", "for"]
    calls = [("", " ".join(dice.choices(words, k=dice.randint(1, 6))), "") for _ in range(80)]
    rules = parse_rules(BANK)
    evaluation = cnviz.evaluate(corpus(tmp_path, *calls), rules, jobs=1, methods=[]).under(settings)
    index, given, changed = WordIndex(evaluation), evaluation.results().interpretations, 0
    edits = [Proposal(Kind.HARMFUL, phrase) for phrase in rules.phrases]
    for text in *words, "uh pay", "egg up":
        edits += [
            Proposal(Kind.GAP, Phrase(*where, text, 0, parse_phrase(text)))
            for where in [("Pay", None), ("Account", "current")]
        ]
    for edit in edits:
        edited = edit.applied(rules)
        found = {
            n for n, now in enumerate(evaluation.interpretations_under(edited, range(len(given)))) if now != given[n]
        }
        assert found <= set(index.at_stake(edit, edit.words("en"), edited)), edit
        changed += len(found)
    assert changed
    assert "{number}" not in [phrase.text for phrase in coverage(evaluation).idle_phrases]
