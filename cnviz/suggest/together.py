"""Several suggestions made into one edit."""

from __future__ import annotations

from collections.abc import Sequence

from cnviz.rules.loader import parse_rules
from cnviz.rules.model import Rules
from cnviz.suggest.proposals import Proposal
from cnviz.text import count


def together(rules: Rules, chosen: Sequence[Proposal]) -> tuple[str, str]:
    """The text of the rule file with all of them, and a note for its history. If one cannot be made, none is."""
    for one in chosen:
        rules = parse_rules(one.written(rules), rules.file)
    note = chosen[0].described(past=True)
    return rules.text, f"{note}, with {count(len(chosen) - 1, 'more suggestion')}" if chosen[1:] else note
