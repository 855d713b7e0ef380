"""Write the consensus against time: CTM for scoring, and a TextGrid for Praat."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

from cnviz.exports.record import as_field, comment
from cnviz.network.model import Word
from cnviz.pipeline import Analysis
from cnviz.text import rounded

_SHORTEST = 10
"""Milliseconds that every word keeps."""


def ordered_times(words: Sequence[Word]) -> list[tuple[float, float]]:
    """Each word's own times, moved just enough that none overlaps the next. Neighbours share an overlap equally."""
    spans = [[round(word.start * 1000), round(word.end * 1000)] for word in words]
    reached = 0
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        if following and following[0] < span[1]:
            span[1] = following[0] = (span[1] + following[0]) // 2
        span[0] = max(span[0], reached)
        span[1] = reached = max(span[1], span[0] + _SHORTEST)
    return [(start / 1000, end / 1000) for start, end in spans]


def ctm(analysis: Analysis) -> str:
    key, words = as_field(analysis.lattice.id), analysis.kept
    return f";; {comment(analysis)}\n" + "".join(
        f"{key} 1 {start:.3f} {end - start:.3f} {as_field(word.word)} {word.posterior:.4f}\n"
        for word, (start, end) in zip(words, ordered_times(words), strict=True)
    )


def textgrid(analysis: Analysis) -> str:
    from praatio.textgrid import IntervalTier, Textgrid

    lattice, words = analysis.lattice, analysis.kept
    times = ordered_times(words)
    end = max(float(lattice.time[lattice.last]), times[-1][1] if times else 0.0, _SHORTEST / 1000)
    classes = [
        (
            max(group.start, 0.0),
            group.end,
            " | ".join(f"{word.word} {rounded(word.posterior)}" for word in group.words[:5]),
        )
        for group in analysis.classes
        if group.end - max(group.start, 0.0) > 1e-6
    ]
    tiers = {
        "consensus": [(*span, word.word) for word, span in zip(words, times, strict=True)],
        "confidence": [(*span, f"{word.posterior:.4f}") for word, span in zip(words, times, strict=True)],
        "classes": classes,
        "concepts": [
            (times[match.positions[0]][0], times[match.positions[-1]][1], match.phrase.label)
            for match in analysis.reading.matches
        ],
        "interpretation": [(0.0, end, analysis.interpretation)] if analysis.interpretation else [],
        "settings": [(0.0, end, comment(analysis))],
    }
    grid = Textgrid(0.0, end)
    for name, intervals in tiers.items():
        grid.addTier(IntervalTier(name, intervals, 0.0, end), reportingMode="silence")
    with tempfile.TemporaryDirectory() as folder:  # praatio writes only to a named file
        path = Path(folder, "out.TextGrid")
        grid.save(str(path), "long_textgrid", includeBlankSpaces=True, reportingMode="silence")
        return path.read_text("utf-8")
