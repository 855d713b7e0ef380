"""A suggested edit, as marked-up text. A click is ``rules UTTERANCE``."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from markupsafe import Markup

from cnviz.figures import markup, rule_tests
from cnviz.figures.markup import grid, link, muted, span, tag
from cnviz.readers.utterance import Utterance
from cnviz.references.model import References
from cnviz.rules.model import Rules
from cnviz.scoring.evaluation import Evaluation
from cnviz.suggest.drafting.additions import Addition
from cnviz.suggest.proposals import Kind
from cnviz.suggest.together import Offered, is_mishearing
from cnviz.suggest.trials import Suggestion

_LISTED = 30


def suggestions(found: Sequence[Offered], working: Evaluation, key_of: Callable[[Utterance], str]) -> Markup:
    """The click on the button is ``apply``, followed by the number of each one that is ticked."""
    most = [n for n, one in enumerate(found) if not is_mishearing(one)]
    label = "Tick all but the mishearings" if len(most) < len(found) else "Tick all"
    box = Markup('<input type="checkbox" data-ticks="{}">').format(" ".join(map(str, most)))
    every = tag("label", box, label) if most else ""
    button = tag("button", "Apply the ticked", classes="cn-button", type="button", data_click="apply", data_ticked="0")
    pairs = zip(working.references, working.records, strict=True)
    keys = {row.id: key_of(record.utterance) for row, record in pairs if row}
    rows = (
        _missing(n, one, working.plan.references, keys)
        if isinstance(one, Addition)
        else _one(n, one, working.rules, key_of)
        for n, one in enumerate(found)
    )
    return tag("div", tag("div", every, button, classes="cn-ticking"), *rows)


def _row(number: int, label: str, heading: Markup, rows: list[list[str]]) -> Markup:
    box = Markup('<input type="checkbox" value="{}" aria-label="{}">').format(number, label)
    return tag("div", tag("label", box), tag("details", heading, grid([], rows)), classes="cn-suggestion")


def _heading(what: Markup, fixed: int, broken: int, *remarks: str) -> Markup:
    return tag(
        "summary",
        what,
        span(f"{fixed:,} fixed", "cn-right"),
        span(f"{broken:,} broken", "cn-wrong" if broken else "cn-muted"),
        tag("span", markup.join(filter(None, remarks), " · ")),
    )


def _missing(number: int, addition: Addition, references: References, keys: Mapping[str, str]) -> Markup:
    label, rows = addition.described.removesuffix("."), []
    for mark, ids in (span("✗", "cn-wrong"), addition.broken), (span("✓", "cn-right"), addition.fixed):
        for id in ids[:_LISTED]:
            row, name = references.rows[id], link(keys[id], f"rules {keys[id]}") if id in keys else id
            rows.append([mark, name, " ".join(row.words or ())[:120], row.interpretation or muted("to be rejected")])
    reason = muted("Missing; tried on the references' words")
    return _row(number, label, _heading(tag("span", label), len(addition.fixed), len(addition.broken), reason), rows)


def _one(number: int, suggestion: Suggestion, rules: Rules, key_of: Callable[[Utterance], str]) -> Markup:
    kind, phrase = suggestion.proposal
    verb, joint = ("Remove", " from ") if kind is Kind.HARMFUL else ("Add", " to ")
    fixed, broken = suggestion.of_kind("fixed"), suggestion.of_kind("broken")
    also = suggestion.also_changed and span(suggestion.also_changed, "cn-wrong" if suggestion.worse else "cn-muted")
    what = tag("span", f"{verb} ", tag("b", f"“{phrase.text}”"), joint, markup.concept(phrase, rules))
    heading = _heading(what, len(fixed), len(broken), also, muted(suggestion.proposal.reason))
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
    harm = rule_tests.forecast(rules, suggestion.proposal.applied(rules)) if rules.tests else ""
    return _row(number, suggestion.proposal.described(), heading, rows) + harm
