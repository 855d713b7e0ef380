"""Errors by concept, the worst first. A click is ``ROW OUTCOME``, where the outcome may be ``confusion``."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from cnviz.figures.markup import bar, grid, link, muted, scrolling, span, tag
from cnviz.scoring.concepts import Concept
from cnviz.scoring.search import Show
from cnviz.text import count

_ROWS = 200
CONFUSION = "confusion"


def concepts(every: Sequence[Concept], chosen: str | None) -> Markup:
    rows = [_row(number, concept, concept.name == chosen) for number, concept in enumerate(every[:_ROWS])]
    columns = [
        count(len(every), "concept") + ", most errors first",
        span("Wrong", title="Of the utterances that want it or are given it"),
        "",
        "Most often",
        span("Precision", title="When it is given, how often it is right"),
        span("Recall", title="When it is wanted, how often it is given rightly"),
    ]
    return tag("div", scrolling(grid(columns, rows, [1, 4, 5]), 14), classes="cn-concepts")


def _row(number: int, concept: Concept, chosen: bool) -> list[str]:
    wrong, total = len(concept.wrong), len(concept.outcomes)
    commonest = Markup()
    if concept.confusions:
        pair, places = next(iter(concept.confusions.items()))
        commonest = link(f"{len(places):,} ×", f"{number} {CONFUSION}") + " " + " → ".join(pair)
    return [
        tag("b", concept.name, classes="cn-chosen" if chosen else ""),
        (link(f"{wrong:,}", f"{number} {Show.WRONG}") if wrong else muted("0"))
        + " of "
        + link(f"{total:,}", f"{number} {Show.ALL}"),
        bar(wrong / total, "var(--cn-red)"),
        commonest,
        *("–" if rate is None else f"{rate:.0f}%" for rate in (concept.precision, concept.recall)),
    ]
