"""Sentences lined up word by word."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from markupsafe import Markup

from cnviz.explain.alignment import mismatched, parted, side_by_side
from cnviz.explain.why import roles
from cnviz.figures import markup
from cnviz.figures.markup import muted, span, tag
from cnviz.language import spaced
from cnviz.references.model import Reference
from cnviz.rules.model import Rules
from cnviz.text import fold

_CONTEXT = 5
_TERMS = {"First guess": "1-best", "Consensus": "consensus", "Really said": "reference"}


class Line(NamedTuple):
    name: str
    words: Sequence[str]
    under: Sequence[str] = ()
    """Small print under each word."""
    struck: frozenset[int] = frozenset()
    last: str = ""
    """What ends the line."""


def first_guess_line(words: Sequence[str], under: Sequence[str] = (), last: str = "") -> Line:
    return Line("First guess", words, under, last=last)


def reference_line(reference: Reference | None, last: str = "") -> list[Line]:
    if reference is None or reference.words is None:
        return []
    return [Line("Really said", spaced(reference.words), last=last)]


def aligned(lines: Sequence[Line], base: int, rules: Rules, most: int) -> list[Markup]:
    """The cells of each line, ``most`` at most. A word that differs from the base line's is marked."""
    skipped = _skipped([line.words for line in lines], most)
    sentences = [tuple(line.words[skipped : skipped + most + 20]) for line in lines]
    distinct = list(dict.fromkeys([sentences[base], *sentences]))
    places = dict(zip(distinct, side_by_side(distinct, rules.language), strict=True))
    first = parted(distinct[0], rules.language)
    wrong = {words: mismatched(first, parted(words, rules.language)) for words in distinct}
    spelt = [["" if at is None else words[at] for at in places[words]] for words in distinct]
    columns = list(zip(*spelt, strict=True))[:most]
    rows = []
    for line, words in zip(lines, sentences, strict=True):
        kept = [at for at in range(skipped + len(words)) if at not in line.struck]
        heard = dict(zip(kept, roles(rules.read([line.words[at] for at in kept])), strict=True))
        cells = [span(muted("…"), "cn-cell")] if skipped else []
        missed, differing = wrong[words]
        for at, above, column in zip(places[words], places[distinct[0]], columns, strict=False):
            if at is None:
                cell = span("–", "cn-word cn-gap", "Nothing here") if above in missed else ""
            elif skipped + at in line.struck:
                cell = span(words[at], "cn-word cn-struck", "Under the threshold")
            else:
                cell = markup.word(heard[skipped + at], rules, "cn-differs" if at in differing else "")
            under = tag("small", line.under[skipped + at]) if line.under and at is not None else ""
            cells.append(tag("span", cell, under, classes="cn-cell", data_column="\n".join(dict.fromkeys(column))))
        if len(places[words]) > most or not cells:
            cells.append(span(muted(f"… {len(line.words):,} words in all" if cells else "no word"), "cn-cell"))
        if line.last:
            cells.append(span(line.last, "cn-last"))
        rows.append(markup.join(cells))
    return rows


def _skipped(sentences: Sequence[Sequence[str]], most: int) -> int:
    """How many opening words to pass over, so that sentences too long to show whole still show where they part."""
    longest = max(map(len, sentences))
    columns = enumerate(zip_longest(*sentences, fillvalue=""))
    parting = next((at for at, column in columns if len(set(map(fold, column))) > 1), 0)
    return max(0, min(parting - _CONTEXT, longest - most))


def merged(lines: Sequence[Line], rows: Sequence[Markup], language: str) -> list[tuple[str, Markup]]:
    """Each distinct row once, under the names of all the lines that read so."""
    names: dict[object, tuple[list[str], Markup]] = {}
    for line, row in zip(lines, rows, strict=True):
        tokens = tuple(chain.from_iterable(parted(line.words, language)))
        names.setdefault((tokens, line.struck), ([], row))[0].append(line.name)
    return [(_heading(some), row) for some, row in names.values()]


def _heading(names: Sequence[str]) -> Markup:
    shown = (markup.term(_TERMS[name], name.lower() if n else name) for n, name in enumerate(names))
    return markup.join(shown, ", ")


def table(rows: Iterable[tuple[str, Markup]]) -> Markup:
    """Each cell is as wide as its column's widest word, so the rows stay in step when they wrap."""
    body = (tag("tr", tag("th", name), tag("td", tag("div", cells))) for name, cells in rows)
    return tag("table", *body, classes="cn-aligned")
