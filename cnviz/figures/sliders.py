"""What stands under the sliders of the Consensus page."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup, escape

from cnviz.explain.bands import bands
from cnviz.figures import markup
from cnviz.figures.colours import concept_colours
from cnviz.figures.markup import Frame, span, tag
from cnviz.figures.strip import has_frames
from cnviz.pipeline import Analysis
from cnviz.quantities import TOLERANCE, finite
from cnviz.rules.interpretation import differing
from cnviz.settings import THRESHOLDS
from cnviz.text import count


def pruning_note(analysis: Analysis, ratios: Sequence[float]) -> tuple[Markup, list[Frame]]:
    def left(ratio: float) -> Markup:
        network = analysis.network
        text = f"{int(network.survives(ratio).sum()):,} of {count(len(network), 'class', 'classes')} kept"
        if analysis.rules and has_frames(analysis):
            text += f", {count(len(analysis.but(prune_ratio=ratio).alternatives), 'meaning')}"
        return escape(text)

    return markup.note(Markup("<b></b>")), [Frame(finite(ratio), {"b": left(ratio)}) for ratio in ratios]


def ribbon(analysis: Analysis) -> tuple[Markup, list[Frame]]:
    """The interpretation along the threshold axis. A band starts at the threshold that a click on it sets.

    One that lies between two of the slider's values is left out, unless the threshold is in it.
    """
    stops = sorted({*THRESHOLDS, analysis.settings.threshold})
    reached = [
        (band, band.first_of(stops)) for band in bands(analysis.evidence, analysis.first_pass, analysis.settings)
    ]
    found = [(band, start) for band, start in reached if start is not None]
    palette = list(dict.fromkeys(concept_colours(analysis.rules).values())) or [""]
    meanings = list(dict.fromkeys(band.interpretation for band, _ in found))
    pieces, before, last_tick = [], None, 0.0
    for (band, start), end in zip(found, [*(start for _, start in found[1:]), 1.0], strict=True):
        colour = palette[meanings.index(band.interpretation) % len(palette)] if band.interpretation else ""
        classes = "cn-band" if band.interpretation else "cn-band cn-none"
        wording = band.interpretation and analysis.decision.at(start).reading.meaning.wording
        label = wording if wording and wording != band.interpretation else _change(before, band.interpretation)
        title = f"From a threshold of {start:g}: {wording or 'rejected'}"
        button = span(span(label), classes, title, colour, repr(start))
        tick = ""
        if start - last_tick > (0.3 if start > 0.85 else 0.16):  # a late one is written to the left
            tick, last_tick = span(f"from {start:g}", "cn-tick cn-late" if start > 0.85 else "cn-tick"), start
        pieces.append(tag("span", button, tick, style=f"flex:{max(end - start, 0.005):.4f} 0 0"))
        before = band.interpretation
    return tag("div", *pieces, classes="cn-ribbon"), [Frame(band.high + TOLERANCE, {}) for band, _ in found]


def _change(before: str | None, now: str | None) -> str:
    """A band is short of room, so one that only loses parts of the last names those."""
    if before and now and not differing(now, before):
        return "without " + ", ".join(part.text for part in differing(before, now))
    return now or "rejected"
