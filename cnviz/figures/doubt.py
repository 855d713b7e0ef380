"""What else an utterance could mean: over the whole network, and word by word in one class."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from cnviz.explain.deciding_class import options
from cnviz.explain.why import Need
from cnviz.figures import markup
from cnviz.figures.colours import concept_colours
from cnviz.figures.markup import Frame, grid, span, tag
from cnviz.pipeline import Analysis
from cnviz.quantities import finite
from cnviz.rules.interpretation import canonical
from cnviz.text import count, percent, precise

_ROWS = 6


def _worded(wording: str | None, interpretation: str | None, classes: str = "") -> Markup:
    return span(wording, classes, interpretation or "") if wording else span("nothing understood", "cn-rejected")


def alternatives(analysis: Analysis) -> Markup:
    return markup.section("What it could mean", tag("div", _alternatives(analysis), classes="cn-alternatives"))


def alternative_frames(analysis: Analysis, ratios: Sequence[float]) -> list[Frame]:
    return [Frame(finite(at), {".cn-alternatives": _alternatives(analysis.but(prune_ratio=at))}) for at in ratios]


def _alternatives(analysis: Analysis) -> Markup:
    found, margin = analysis.alternatives, analysis.decision.alternatives.margin
    if found and not analysis.lattice.measures_doubt:
        only = _worded(found[0].wording, found[0].interpretation)
        return only + markup.note("The recogniser gave no measure of doubt, so nothing is known of other meanings.")
    rows = [
        [_worded(one.wording, one.interpretation), markup.bar(one.probability), percent(one.probability, 1)]
        for one in found[:_ROWS]
    ]
    service = "The service's is tuned." if analysis.settings.tuning else "They are not tuned."
    note = f"These figures are the recogniser's own. {service} "
    note += f"These are the likeliest of {count(len(found), 'meaning')}. " if len(found) > _ROWS else ""
    note += f"The figures are estimated to within {margin:.1%}." if margin else ""
    return grid([], rows, [2]) + markup.note(note)


def concepts(analysis: Analysis) -> Markup:
    rules, rows = analysis.rules, []
    for (name, value), probability in analysis.decision.alternatives.concepts[: _ROWS + 2]:
        chip = markup.concept(Need(name, None if value == name else value), rules)
        sure = [markup.bar(probability, concept_colours(rules)[name]), percent(probability, 1)]
        rows.append([chip, *sure] if analysis.lattice.measures_doubt else [chip])
    return markup.section("Its concepts", grid([], rows, [2])) if rows else Markup()


def class_table(analysis: Analysis, place: int) -> Markup:
    """A class's words. One that would change the meaning says to what."""
    rows, own = [], canonical(analysis.reading.interpretation)
    for word, posterior, meaning in options(analysis, place):
        bar = markup.bar(posterior, classes="" if word else "cn-epsilon")
        changes = canonical(meaning.interpretation) != own
        rival = "→ " + _worded(meaning.wording, meaning.interpretation, "cn-rival") if changes else ""
        rows.append([word or markup.term("epsilon", "no\xa0word\xa0(ε)"), bar, precise(posterior), rival])
    return grid([], rows, [2])
