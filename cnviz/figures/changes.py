"""A comparison of two runs, as marked-up text. A click is ``PAGE UTTERANCE``."""

from __future__ import annotations

from collections.abc import Callable

from markupsafe import Markup

from cnviz.figures import markup
from cnviz.figures.markup import join, link, meaning, muted, span, tag
from cnviz.network.model import WordClass
from cnviz.readers.utterance import Utterance
from cnviz.scoring.comparison import Comparison, Tally
from cnviz.scoring.reshaping import Reshaping
from cnviz.text import count

_LISTED = 200
_MARKS = {"broken": span("✗ broken", "cn-wrong"), "fixed": span("✓ fixed", "cn-right"), "changed": span("changed")}


def brief(found: Comparison, key_of: Callable[[Utterance], str]) -> Markup:
    """A line for each part, and the utterances folded away."""
    lines = [
        tag("div", muted(name), tag("span", tally.counts), span(tally.rates, "cn-muted", tally.certainty))
        for name, tally in found.parts.items()
    ]
    heading = tag("summary", f"See {count(len(found.changes), 'utterance')}", _reshaped(found))
    folded = tag("details", heading, _listed(found, key_of, 11)) if found.changes else ""
    foot = tag("div", tag("b", found.warning, classes="cn-wrong") if found.warning else "", folded, classes="cn-foot")
    return tag("div", tag("div", *lines, classes="cn-parts"), foot, classes="cn-effect")


def full(found: Comparison, key_of: Callable[[Utterance], str]) -> Markup:
    def part(name: str, tally: Tally) -> Markup:
        rates = ", ".join(filter(None, (tally.rates, tally.certainty)))
        return tag("div", muted(name), tag("span", tag("b", tally.counts), markup.note(rates)))

    parts = tag("div", *(part(*one) for one in found.parts.items()), classes="cn-parts cn-full")
    listed = _listed(found, key_of, 20) if found.changes else ""
    return tag("div", parts, markup.notes(filter(None, [found.warning, *found.remarks])), listed, classes="cn-effect")


def _reshaped(found: Comparison) -> str:
    return f" ({len(found.reshaped):,} changed because the edit reshaped the network)" if found.reshaped else ""


def _listed(found: Comparison, key_of: Callable[[Utterance], str], rem: int) -> Markup:
    rows = []
    for record, kind, before, after, _ in found.changes[:_LISTED]:
        key, said = key_of(record.utterance), " ".join(record.said or ())
        was = meaning(before, against=None if kind == "broken" else after)  # the right one is left unmarked
        what = was + " → " + meaning(after, against=None if kind == "fixed" else before)
        if reshaping := found.reshaped.get(record.id):
            what += _classes(reshaping)
        rows.append([_MARKS[kind], link(key, f"lattice {key}", said), what])
    more = len(found.changes) - len(rows)
    return markup.scrolling(markup.grid([], rows) + markup.note(f"And {more:,} more." if more else ""), rem)


def _classes(reshaping: Reshaping) -> Markup:
    def entries(one: WordClass) -> Markup:
        named = reshaping.entries(one)
        return join((tag("b" if word == reshaping.word else "span", f"{word} {p:.2f}") for word, p in named), " · ")

    lines = [
        f"The edit reshaped the network. The class of “{reshaping.word}”, at {reshaping.after.start:.1f} s:",
        "Before: " + entries(reshaping.before),
        "After: " + entries(reshaping.after),
    ]
    return tag("div", *(tag("div", line) for line in lines), classes="cn-reshaped")
