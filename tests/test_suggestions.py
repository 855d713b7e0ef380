"""Suggested edits, and the utterances that are set aside from them."""

import json
import random
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest

import cnviz
from cnviz import ReadOptions, Settings
from cnviz.corpus.files import sort_files
from cnviz.corpus.run import plan_for, run
from cnviz.readers.sources import find
from cnviz.references.aside import set_aside
from cnviz.references.model import Reference, References
from cnviz.rules.loader import parse_rules
from cnviz.rules.model import Phrase
from cnviz.rules.phrases import Pattern
from cnviz.scoring.changes import pairs
from cnviz.scoring.collect import collect
from cnviz.scoring.split import split
from cnviz.suggest.affected import WordIndex
from cnviz.suggest.proposals import Kind, Proposal
from cnviz.suggest.trials import suggest
from tests.helpers import RULES_TEXT, SAMPLE, slf

PAY, INFO, STOP = "Pay(Bill)", "Info(Bill)", "Stop(Line)"


def corpus(folder, *calls, rules=RULES_TEXT):
    """A call is what was said, what was heard, what was meant and, optionally, its part."""
    for n, (_, heard, *_) in enumerate(calls):
        arcs = [(at, at + 1, word, 1) for at, word in enumerate(heard.split())]
        (folder / f"u{n}.slf").write_text(slf(list(range(len(arcs) + 1)), arcs))
    rows = ["\t".join([f"u{n}", said, *rest]) + "\n" for n, (said, _, *rest) in enumerate(calls)]
    (folder / "utterances.tsv").write_text("id\treference\tinterpretation\tsplit\n" + "".join(rows))
    (folder / "rules.yaml").write_text(rules)
    return folder


def suggested(cli, folder):
    found = map(json.loads, cli("suggest", folder, "--format=json").stdout.splitlines())
    return [(one["kind"], one["phrase"], one["concept"], one["fixed"], one["broken"]) for one in found]


def test_gaps_come_before_mishearings_and_each_was_tried(cli, tmp_path):
    calls = [("now clear the bill", "now clear the bill", PAY), ("bill now", "bill now", INFO)]
    calls += [("cancel line", "council line", STOP)] * 2
    assert suggested(cli, corpus(tmp_path, *calls)) == [
        ("gap", "clear", "Pay", ["u0"], []),
        ("mishearing", "council", "Stop", ["u2", "u3"], []),
    ]
    assert 'Add "clear" to Pay: 1 fixed, 0 broken' in cli("suggest", tmp_path).stdout


def test_what_breaks_as_much_as_it_fixes_is_not_offered(cli, tmp_path):
    assert suggested(cli, corpus(tmp_path, ("pay bill", "say bill", PAY), ("say bill", "say bill", INFO))) == []


def test_a_function_word_never_leads(cli, tmp_path):
    calls = [("pay bill", "and bill", PAY)] * 3
    assert suggested(cli, corpus(tmp_path, *calls)) == []
    found = suggested(cli, corpus(tmp_path, *calls, *[("cancel line", "council line", STOP)] * 2))
    assert [phrase for _, phrase, *_ in found] == ["council", "and"]


def test_a_harmful_phrase_is_offered_for_removal_but_not_one_that_was_misheard_twice(cli, tmp_path):
    rules = RULES_TEXT.replace("[pay, settle]", "[pay, settle, him]")
    calls = [("bill for him", "bill for him", INFO), ("bill subtle", "bill settle", INFO)] * 2
    assert suggested(cli, corpus(tmp_path, *calls, rules=rules)) == [("harmful", "him", "Pay", ["u0", "u2"], [])]


CARDS = """
concepts: {Lock: [lock], Card: {credit: [credit]}}
interpretations: [{when: Lock, then: 'Lock(card={Card})'}]
"""


@pytest.mark.parametrize(
    ("call", "once", "twice"),
    [
        (("freeze", "freeze", "Lock()"), ["freeze"], ["freeze"]),
        (("lock debit", "lock debit", "Lock(card=debit)"), ["debit"], ["debit"]),
        (("lock credit", "lock credits", "Lock(card=credit)"), ["credits"], ["credits"]),
        (("lock now", "lock now", "Lock(card=bank)"), [], ["now"]),
        (("lock", "luck", "Lock()"), [], ["luck"]),
    ],
)
def test_few_phrases_are_borne_out_by_one_turn(cli, tmp_path, call, once, twice):
    for calls, phrases in ([call], once), ([call, call], twice):
        assert [phrase for _, phrase, *_ in suggested(cli, corpus(tmp_path, *calls, rules=CARDS))] == phrases


def test_a_value_that_the_rules_lack_is_suggested(cli, tmp_path):
    rules = "concepts: {Food: {thai: [thai]}}\ninterpretations: [{when: Food, then: 'Find(food={Food})'}]"
    corpus(tmp_path, ("some kosher", "some kosher", "Find(food=kosher)"), rules=rules)
    assert 'Add "kosher" to Food=kosher' in cli("suggest", tmp_path).stdout


@pytest.mark.parametrize("settings", [Settings(), Settings("multilevel-no-empty", favour=3, reject_below=0.5)])
def test_the_figures_are_those_that_the_edit_gives(settings):
    before = cnviz.evaluate(SAMPLE)
    found = suggest(before.under(settings), ReadOptions())
    assert len(found) >= 2
    for one in found[:4]:
        after = cnviz.evaluate(SAMPLE, cnviz.parse_rules(one.proposal.written(before.rules)))
        assert {c.record.id: c[1:] for c in one.changes} == {
            c.record.id: c[1:] for c in pairs(before.under(settings), after.under(settings)).changes.values()
        }


def test_kept_lattices_give_the_same_as_those_that_are_read_again(tmp_path):
    calls = [("line off", "line off", STOP)] * 2
    files = sort_files(find([corpus(tmp_path, *calls, ("my bill", "my bill", INFO))]))
    plan = plan_for(files, files.rules(), [Settings.method])
    kept = collect(run(files, plan, ReadOptions(), earlier=[]), files, plan, Settings())

    def fixed(evaluation):
        found = suggest(evaluation, ReadOptions())
        return [(one.proposal.described(), [change.record.id for change in one.changes]) for one in found]

    read_again = fixed(cnviz.evaluate(tmp_path))
    assert read_again == [('Add "off" to Stop', ["u0", "u1"])]
    for file in tmp_path.glob("*.slf"):
        file.unlink()
    assert fixed(kept) == read_again


def test_utterances_that_the_references_set_aside_feed_no_suggestion(cli, tmp_path):
    calls = ("clear bill", "clear bill", PAY, "train"), ("halt line", "halt line", STOP, "Test")
    assert [phrase for _, phrase, *_ in suggested(cli, corpus(tmp_path, *calls))] == ["clear"]
    working, aside = split(cnviz.evaluate(tmp_path), switched_on=False)
    assert ([one.id for one in working.records], [one.id for one in aside.records]) == (["u0"], ["u1"])


def references(size):
    rows = (Reference(f"u{n}", "ab"[n % 2], None, ("Pay(x)", "Stop(y)", "")[n % 3]) for n in range(size))
    return References("", {row.id: row for row in rows})


def test_the_share_is_stratified_and_stable():
    aside = set_aside(references(600), True)
    assert set(Counter(int(id[1:]) % 6 for id in aside).values()) == {30}
    assert len(set_aside(references(601), True) ^ aside) <= 2
    assert not set_aside(references(600), False)


@pytest.mark.parametrize("strict", [False, True])
def test_an_edit_changes_no_utterance_beyond_those_said_to_be_at_stake(tmp_path, strict):
    dice, words = random.Random(0), ["pay", "my", "bill", "cut", "off", "line", "now", "please"]
    text = (
        "concepts:\n  Pay: [pay bill, pay]\n  Stop: ['cut [off] line']\n  Bill: [bill]\ninterpretations:\n"
        + "".join(f"  - when: {name}\n    then: Do({name})\n" for name in ("Stop", "Pay", "Bill"))
    )
    calls = [("", " ".join(dice.choices(words, k=dice.randint(1, 6))), "") for _ in range(80)]
    rules = replace(parse_rules(text), reject_without_concept=strict)
    evaluation, settings = cnviz.evaluate(corpus(tmp_path, *calls), rules, jobs=1, methods=[]), Settings()
    index, given = WordIndex(evaluation.under(settings)), evaluation.results(settings.method, settings).interpretations
    runs = [*product(words), *product(words, words)]
    edits = [Proposal(Kind.GAP, Phrase("Bill", None, " ".join(one), 0, Pattern((one,)))) for one in runs]
    changed = 0
    for edit in *edits, *(Proposal(Kind.HARMFUL, phrase) for phrase in rules.phrases):
        edited = edit.applied(rules)
        found = {
            n for n, now in enumerate(evaluation.interpretations_under(edited, range(len(given)))) if now != given[n]
        }
        assert found <= set(index.at_stake(edit, edit.words(), edited)), edit.described()
        changed += len(found)
    assert changed
