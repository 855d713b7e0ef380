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
    """The click on the button is ``apply``, followed by the number of each one that is ticked."""
    every = tag("label", _tick("all", "Tick all"), "Tick all")
    button = tag("button", "Apply the ticked", classes="cn-button", type="button", data_click="apply", data_ticked="0")
    rows = (_one(n, one, rules, key_of) for n, one in enumerate(found))
    return tag("div", tag("div", every, button, classes="cn-ticking"), *rows)


def _tick(value: str, label: str) -> Markup:
    return Markup('<input type="checkbox" value="{}" aria-label="{}">').format(value, label)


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
    tick = tag("label", _tick(str(number), suggestion.proposal.described()))
    harm = rule_tests.forecast(rules, suggestion.proposal.applied(rules)) if rules.tests else ""
    return tag("div", tick, tag("details", heading, grid([], rows)), classes="cn-suggestion") + harm
