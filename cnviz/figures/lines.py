"""Sentences lined up word by word."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from cnviz.explain.alignment import side_by_side
from cnviz.explain.why import roles
from cnviz.figures import markup
from cnviz.figures.markup import muted, span, tag
from cnviz.references.model import Reference
from cnviz.rules.model import Rules
from cnviz.text import fold


class Line(NamedTuple):
    name: str
    words: Sequence[str]
    under: Sequence[str] = ()
    """Small print under each word."""
    struck: frozenset[int] = frozenset()
    last: str = ""
    """What ends the line."""


def reference_line(reference: Reference | None, last: str = "") -> list[Line]:
    return [] if reference is None or reference.words is None else [Line("Reference", reference.words, last=last)]


def aligned(lines: Sequence[Line], base: int, rules: Rules, most: int) -> list[Markup]:
    """The cells of each line. A word that differs from the base line's is marked."""
    sentences = [tuple(line.words[: most + 20]) for line in lines]
    distinct = list(dict.fromkeys([sentences[base], *sentences]))
    places = dict(zip(distinct, side_by_side(distinct), strict=True))
    expected = [None if at is None else fold(lines[base].words[at]) for at in places[sentences[base]]]
    rows = []
    for line, words in zip(lines, sentences, strict=True):
        heard = iter(roles(rules.read([word for at, word in enumerate(words) if at not in line.struck])))
        cells = []
        for at, wanted in zip(places[words][:most], expected, strict=False):
            if at is None:
                cell = span("–", "cn-word cn-gap", "Nothing here") if wanted else ""
            elif at in line.struck:
                cell = span(words[at], "cn-word cn-struck", "Under the threshold")
            else:
                cell = markup.word(next(heard), rules, "" if fold(words[at]) == wanted else "cn-differs")
            cells.append(tag("td", cell, tag("small", line.under[at]) if line.under and at is not None else ""))
        if len(expected) > most or not cells:
            cells.append(tag("td", muted(f"… {len(line.words):,} words in all" if cells else "no word")))
        if line.last:
            cells.append(tag("td", line.last, classes="cn-last"))
        rows.append(markup.join(cells))
    return rows


def merged(lines: Sequence[Line], rows: Sequence[Markup]) -> list[tuple[str, Markup]]:
    """Each distinct row once, under the names of all the lines that read so."""
    names: dict[object, tuple[list[str], Markup]] = {}
    for line, row in zip(lines, rows, strict=True):
        names.setdefault((tuple(map(fold, line.words)), line.struck), ([], row))[0].append(line.name)
    return [(", ".join([first, *map(str.lower, others)]), row) for (first, *others), row in names.values()]


def table(rows: Iterable[tuple[str, Markup]]) -> Markup:
    body = (tag("tr", tag("th", name), cells) for name, cells in rows)
    return tag("div", tag("table", *body, classes="cn-aligned"), classes="cn-scroll")
