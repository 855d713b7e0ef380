"""Several suggestions made into one edit."""

from cnviz.rules.loader import parse_rules
from cnviz.rules.model import Phrase
from cnviz.rules.phrases import Pattern
from cnviz.suggest.proposals import Kind, Proposal
from cnviz.suggest.together import together

TEXT = "concepts:\n  Pay: [pay, say]  # mine\n  Stop:\n    - stop\ninterpretations:\n  - when: Pay\n    then: Pay()\n"
RULES = parse_rules(TEXT, "rules.yaml")


def gap(concept, word):
    return Proposal(Kind.GAP, Phrase(concept, None, word, 0, Pattern(((word,),))))


def test_each_is_written_into_what_the_one_before_left():
    chosen = [gap("Stop", "halt"), Proposal(Kind.HARMFUL, RULES.phrases[1]), gap("Pay", "settle")]
    assert together(RULES, chosen) == (
        TEXT.replace("say", "settle").replace("- stop", "- stop\n    - halt"),
        'Added "halt" to Stop, with 2 more suggestions',
    )


def test_one_alone_is_named():
    assert together(RULES, [gap("Pay", "settle")])[1] == 'Added "settle" to Pay'
