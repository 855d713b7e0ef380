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
from cnviz.text import rounded

_LISTED = 200
_MARKS = {"broken": span("✗ broken", "cn-wrong"), "fixed": span("✓ fixed", "cn-right"), "changed": span("changed")}


def brief(found: Comparison) -> Markup:
    """A line for each part."""
    lines = [
        tag("div", muted(name), tag("span", tally.counts), span(tally.rates, "cn-muted", tally.certainty))
        for name, tally in found.parts.items()
    ]
    warning = tag("b", found.warning, classes="cn-wrong") if found.warning else ""
    return tag("div", tag("div", *lines, classes="cn-parts"), warning, classes="cn-effect")


def utterances(found: Comparison, key_of: Callable[[Utterance], str]) -> Markup:
    """Those that changed, the broken first."""
    why = f"{len(found.reshaped):,} changed because the edit reshaped the word choices." if found.reshaped else ""
    return tag("div", markup.note(why), _listed(found, key_of), classes="cn-effect")


def full(found: Comparison, key_of: Callable[[Utterance], str]) -> Markup:
    def part(name: str, tally: Tally) -> Markup:
        rates = ", ".join(filter(None, (tally.rates, tally.certainty)))
        return tag("div", muted(name), tag("span", tag("b", tally.counts), markup.note(rates)))

    parts = tag("div", *(part(*one) for one in found.parts.items()), classes="cn-parts cn-full")
    listed = _listed(found, key_of) if found.changes else ""
    return tag("div", parts, markup.notes(filter(None, [found.warning, *found.remarks])), listed, classes="cn-effect")


def _listed(found: Comparison, key_of: Callable[[Utterance], str]) -> Markup:
    rows = []
    for record, kind, before, after, _ in found.changes[:_LISTED]:
        key, said = key_of(record.utterance), " ".join(record.said or ())
        was = meaning(before, against=None if kind == "broken" else after)  # the right one is left unmarked
        what = was + " → " + meaning(after, against=None if kind == "fixed" else before)
        if reshaping := found.reshaped.get(record.id):
            what += _classes(reshaping)
        rows.append([_MARKS[kind], link(key, f"lattice {key}", said), what])
    more = len(found.changes) - len(rows)
    return markup.scrolling(markup.grid([], rows) + markup.note(f"And {more:,} more." if more else ""), 20)


def _classes(reshaping: Reshaping) -> Markup:
    def entries(one: WordClass) -> Markup:
        named = reshaping.entries(one)
        return join(
            (tag("b" if word == reshaping.word else "span", f"{word} {rounded(p)}") for word, p in named), " · "
        )

    lines = [
        f"The edit reshaped the word choices. The place of “{reshaping.word}”, at {reshaping.after.start:.1f} s:",
        "Before: " + entries(reshaping.before),
        "After: " + entries(reshaping.after),
    ]
    return tag("div", *(tag("div", line) for line in lines), classes="cn-reshaped")
