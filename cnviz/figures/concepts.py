"""Errors by concept, the worst first. A click is ``ROW OUTCOME``, where the outcome may be ``confusion``."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from cnviz.figures.markup import bar, grid, link, muted, span, tag, term
from cnviz.scoring.concepts import Concept
from cnviz.scoring.search import Show

_ROWS = 200
CONFUSION = "confusion"


def concepts(every: Sequence[Concept], chosen: str | None) -> Markup:
    rows = [_row(number, concept, concept.name == chosen) for number, concept in enumerate(every[:_ROWS])]
    columns = [
        term("concept", "Concept") + f" ({len(every):,}), most errors first",
        span("Wrong", title="Of the utterances that want it or are given it"),
        "",
        "Most often: wanted → given",
    ]
    return tag("div", grid(columns, rows, [1]), classes="cn-concepts")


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
    ]
