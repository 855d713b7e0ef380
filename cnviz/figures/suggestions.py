"""A suggested edit, as marked-up text. A click is ``rules UTTERANCE``."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from markupsafe import Markup

from cnviz.figures import markup, rule_tests
from cnviz.figures.markup import grid, link, muted, span, tag
from cnviz.readers.utterance import Utterance
from cnviz.rules.model import Rules
from cnviz.suggest.proposals import Kind
from cnviz.suggest.trials import Suggestion

_LISTED = 30


def suggestions(found: Sequence[Suggestion], rules: Rules, key_of: Callable[[Utterance], str]) -> Markup:
    """The click on a suggestion's button is ``apply N``."""
    return markup.join(_one(n, one, rules, key_of) for n, one in enumerate(found))


def _one(number: int, suggestion: Suggestion, rules: Rules, key_of: Callable[[Utterance], str]) -> Markup:
    kind, phrase = suggestion.proposal
    verb, joint = ("Remove", " from ") if kind is Kind.HARMFUL else ("Add", " to ")
    fixed, broken = suggestion.of_kind("fixed"), suggestion.of_kind("broken")
    also = suggestion.also_changed and span(suggestion.also_changed, "cn-wrong" if suggestion.worse else "cn-muted")
    heading = tag(
        "summary",
        tag("span", f"{verb} ", tag("b", f"“{phrase.text}”"), joint, markup.concept(phrase, rules)),
        span(f"{len(fixed):,} fixed", "cn-right"),
        span(f"{len(broken):,} broken", "cn-wrong" if broken else "cn-muted"),
        tag("span", markup.join(filter(None, [also, muted(suggestion.proposal.reason)]), " · ")),
    )
    rows = []
    for mark, some in (
        (span("✗", "cn-wrong"), broken),
        (span("worse", "cn-wrong"), suggestion.worse),
        (span("✓", "cn-right"), fixed),
        (muted("changed"), [change for change in suggestion.of_kind("changed") if not change.worse]),
    ):
        for record, _, before, after, _ in some[:_LISTED]:
            key, words = key_of(record.utterance), " ".join(record.said or record.lattice.one_best)
            change = markup.meaning(before, after) + " → " + markup.meaning(after, before)
            rows.append([mark, link(key, f"rules {key}"), words[:120], change])
    button = span(verb, "cn-button cn-primary" if number == 0 else "cn-button", click=f"apply {number}")
    harm = rule_tests.forecast(rules, suggestion.proposal.applied(rules)) if rules.tests else ""
    return tag("div", tag("details", heading, grid([], rows)), button, classes="cn-suggestion") + harm
