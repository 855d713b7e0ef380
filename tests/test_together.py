"""Several suggestions made into one edit."""

from cnviz.rules.loader import parse_rules
from cnviz.rules.model import Phrase
from cnviz.rules.phrases import Pattern
from cnviz.scoring.changes import Change
from cnviz.suggest.drafting.additions import Addition, NewPhrase, NewRule
from cnviz.suggest.proposals import Kind, Proposal
from cnviz.suggest.together import offered, together
from cnviz.suggest.trials import Suggestion

TEXT = "concepts:\n  Pay: [pay, say]  # mine\n  Stop:\n    - stop\ninterpretations:\n  - when: Pay\n    then: Pay()\n"
RULES = parse_rules(TEXT, "rules.yaml")


def gap(concept, word, fixed=1):
    proposal = Proposal(Kind.GAP, Phrase(concept, None, word, 0, Pattern(((word,),))))
    return Suggestion(proposal, [Change(None, "fixed", None, "Pay()")] * fixed)


def phrases(*words, fixed):
    return Addition(phrases=[NewPhrase("Pay", None, word) for word in words], fixed=["u"] * fixed)


def test_each_is_written_into_what_the_one_before_left():
    chosen = [gap("Stop", "halt"), Suggestion(Proposal(Kind.HARMFUL, RULES.phrases[1]), []), gap("Pay", "settle")]
    assert together(RULES, chosen) == (
        TEXT.replace("say", "settle").replace("- stop", "- stop\n    - halt"),
        'Added "halt" to Stop, and applied 2 more suggestions',
    )


def test_one_alone_is_named():
    assert together(RULES, [gap("Pay", "settle")])[1] == 'Added "settle" to Pay'


def test_a_missing_rule_goes_in_with_a_phrase():
    rule = Addition("Add a rule that gives Stop().", rule=NewRule("Stop", "Stop()"))
    text, note = together(RULES, [rule, gap("Stop", "halt")])
    assert parse_rules(text).read(["halt"]).interpretation == "Stop()"
    assert note == "Added a rule that gives Stop(), and applied 1 more suggestion"


def test_the_greater_gain_leads_and_no_phrase_comes_twice():
    tried = [gap("Pay", "settle", 5), gap("Pay", "clear", 4), gap("Stop", "halt", 1)]
    missing = [phrases("settle", fixed=9), phrases("clear", "square", fixed=3)]
    assert offered(tried, missing) == [tried[0], missing[1], tried[2]]
