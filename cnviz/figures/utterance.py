"""One utterance as marked-up text: the summary strip, the methods side by side, and the threshold ribbon."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from cnviz.corpus import outcomes
from cnviz.corpus.references import Reference
from cnviz.figures import markup
from cnviz.figures.colours import concept_colours
from cnviz.figures.markup import muted, span
from cnviz.network.model import Word
from cnviz.pipeline import Analysis
from cnviz.rules.model import Rules
from cnviz.text import count, fold, quote
from cnviz.understanding import scatter
from cnviz.understanding.alignment import side_by_side
from cnviz.understanding.ribbon import Stretch
from cnviz.understanding.why import roles

_STRIP_WORDS, _COMPARED_WORDS, _CONCEPTS = 60, 400, 12


class Line(NamedTuple):
    name: str
    words: Sequence[str]
    under: Sequence[str] = ()
    """Small print under each word."""
    struck: frozenset[int] = frozenset()
    last: str = ""
    """HTML for the end of the line."""


def aligned(lines: Sequence[Line], base: int, rules: Rules, most: int) -> str:
    """A table in which each word that differs from the base line's is marked."""
    order = [base, *(i for i in range(len(lines)) if i != base)]
    places = dict(zip(order, side_by_side([lines[i].words[: most + 20] for i in order]), strict=True))
    expected = [None if at is None else fold(lines[base].words[at]) for at in places[base]]
    rows = []
    for i, line in enumerate(lines):
        heard = iter(
            roles(rules.read([word for at, word in enumerate(line.words[: most + 20]) if at not in line.struck]))
        )
        cells = []
        for at, wanted in zip(places[i][:most], expected, strict=False):
            if at is None:
                cell = span("–", "cn-word cn-gap", "Nothing here") if wanted else ""
            elif at in line.struck:
                cell = span(line.words[at], "cn-word cn-struck", "Under the threshold")
            else:
                cell = markup.word(next(heard), rules, "" if fold(line.words[at]) == wanted else "cn-differs")
            small = f"<small>{escape(line.under[at])}</small>" if line.under and at is not None else ""
            cells.append(f"<td>{cell}{small}</td>")
        tail = (
            muted(f"… {count(len(line.words), 'word')} in all")
            if len(places[i]) > most
            else ""
            if cells
            else muted("no word")
        )
        last = f'<td class="cn-last">{line.last}</td>' if line.last else ""
        rows.append(f"<tr><th>{escape(line.name)}</th>{''.join(cells)}<td>{tail}</td>{last}</tr>")
    return f'<div class="cn-scroll"><table class="cn-aligned">{"".join(rows)}</table></div>'


def _words(words: Sequence[Word]) -> list[str]:
    return [word.word for word in words]


def _reference_line(reference: Reference | None, last: str = "") -> list[Line]:
    return [] if reference is None or reference.words is None else [Line("Reference", reference.words, last=last)]


def strip(analysis: Analysis, reference: Reference | None) -> str:
    rules, consensus, kept = analysis.rules, analysis.network.consensus, set(analysis.kept)
    struck = frozenset(i for i, word in enumerate(consensus) if word not in kept)
    said = _reference_line(reference)
    lines = [Line("1-best", analysis.lattice.one_best), Line("Consensus", _words(consensus))]
    lines += [Line(f"Kept at {analysis.settings.threshold:.4g}", _words(consensus), struck=struck), *said]
    words = aligned(lines, 3 if said else 1, rules, _STRIP_WORDS)
    return f'<div class="cn-strip">{words}<div class="cn-sense">{_sense(analysis, reference)}</div></div>'


def _sense(analysis: Analysis, reference: Reference | None) -> str:
    rules, reading = analysis.rules, analysis.reading
    if not rules:
        return muted(
            "No rule file: every word counts as non-empty and nothing is interpreted. Upload one, or write one under Rules."
        )
    chips = [markup.concept(match.phrase, rules) for match in reading.matches[:_CONCEPTS]]
    chips += [muted(f"+{len(reading.matches) - _CONCEPTS:,}")] * (len(reading.matches) > _CONCEPTS)
    if analysis.rejected:
        why = f"First pass: {analysis.rejected}"
        why += f"; the network gives {reading.interpretation}" if reading.interpretation else ""
    elif reading.rule:
        why = f"Rule {reading.rule.number}, line {reading.rule.line}"
    else:
        why = "No rule holds" if reading.matches else "No concept"
    wanted, check = outcomes.wanted(reference, rules), ""
    if wanted is not None and outcomes.outcome(wanted, analysis.interpretation):
        check = span(f"✗ should be {wanted or 'rejected'}", "cn-wrong")
    elif wanted is not None:
        check = span("✓ as the reference", "cn-right")
    return (
        f'<div class="cn-chips">{" ".join(chips) or muted("no concept")}</div>'
        f'<div class="cn-outcome">→ {markup.meaning(analysis.interpretation)}</div><div class="cn-why">{muted(why + ".")} {check}</div>'
    )


def comparison(analyses: Mapping[str, Analysis], reference: Reference | None) -> str:
    """Each network's consensus, with confidences, against the reference or else the 1-best."""
    first = next(iter(analyses.values()))
    lattice, rules = first.lattice, first.rules

    def sense(interpretation: str | None) -> str:
        return markup.meaning(interpretation) if rules else ""

    own = [f"{posterior:.2f}" for posterior in lattice.posterior[lattice.pivot]]
    lines = _reference_line(reference, sense(outcomes.wanted(reference, rules)))
    lines.append(Line("1-best", lattice.one_best, own, last=sense(rules.read(lattice.one_best).interpretation)))
    for name, analysis in analyses.items():
        under = [f"{word.posterior:.2f}" for word in analysis.kept]
        lines.append(Line(name, _words(analysis.kept), under, last=sense(analysis.interpretation)))
    return f'<div class="cn-compare">{aligned(lines, 0, rules, _COMPARED_WORDS)}</div>' + _scattered(analyses)


def _scattered(analyses: Mapping[str, Analysis]) -> str:
    if "pivot" not in analyses:
        return ""
    words = analyses["pivot"].lattice.one_best
    spread = zip(
        words, scatter.shares(analyses["pivot"].network), scatter.shares(analyses["multilevel"].network), strict=True
    )
    cases = [
        (word, plain, levelled)
        for word, plain, levelled in spread
        if len(plain) > 1 and levelled[:1] > [plain[0] + 0.02]
    ]

    def pieces(shares: list[float]) -> str:
        return f'<span class="cn-pieces">{"".join(f"<span>{markup.bar(share)}{share:.2f}</span>" for share in shares)}</span>'

    rows = [
        [escape(quote(word)), f"{pieces(plain)} in {len(plain)} classes", f"{pieces(levelled)} in {len(levelled)}"]
        for word, plain, levelled in sorted(cases, key=lambda case: case[1][0] - case[2][0])[:6]
    ]
    if not rows:
        return '<p class="cn-note">Here pivot scatters no word of the 1-best that step 1 would gather.</p>'
    return markup.grid(["Word", "pivot scatters it", "Step 1 gathers it"], rows)


def ribbon(stretches: Sequence[Stretch], threshold: float, rules: Rules) -> str:
    """A click carries a threshold inside the stretch."""
    palette = list(dict.fromkeys(concept_colours(rules).values())) or [""]
    meanings = list(dict.fromkeys(part.interpretation for part in stretches))
    current = next(part for part in stretches if threshold <= part.high + 1e-9)
    bands, ticks, last_tick = [], [], -1.0
    for part in stretches:
        text = part.interpretation or "rejected"
        colour = palette[meanings.index(part.interpretation) % len(palette)] if part.interpretation else ""
        classes = f"cn-band {'' if part.interpretation else 'cn-none'} {'cn-current' if part is current else ''}"
        title = f"{text}: {f'above {part.low:.6g}' if part.low else 'from 0'}, up to {part.high:.6g}"
        button = span(text, classes, title, colour, repr(part.inside))
        bands.append(f'<span style="flex:{part.high - part.low:.6f} 0 6px">{button}</span>')
        if part.low and part.low - last_tick > 0.11:
            ticks.append(f'<span style="left:{100 * min(part.low, 0.96):.2f}%">{part.low:.4f}</span>')
            last_tick = part.low
    return f'<div class="cn-ribbon">{"".join(bands)}</div><div class="cn-ticks">{"".join(ticks)}</div>'
