"""A network as text, in each format that cnviz writes."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any

from cnviz.decision import Action
from cnviz.errors import CnvizError
from cnviz.exports import networks, spreadsheet, timed_words
from cnviz.exports.record import comment, record
from cnviz.lattice.batch import Lattices
from cnviz.network.batch import Networks
from cnviz.network.passes import ACTIONS
from cnviz.pipeline import Analysis
from cnviz.read_options import Symbols
from cnviz.settings import OUTPUT_FORMATS
from cnviz.text import rounded

_CSV_COLUMNS = "id class class_start class_end epsilon word posterior start end consensus settings".split()  # noqa: SIM905


def export(analysis: Analysis, format: str = "json", words: Symbols | None = None, trace: bool = False) -> str:
    """A whole file for one utterance. ``words`` numbers the words of ``sau``; ``trace`` adds to ``json``."""
    return opening(format) + body(analysis, format, words, trace)


def opening(format: str) -> str:
    """What a file starts with, however many utterances follow."""
    return spreadsheet.BOM + spreadsheet.rows([_CSV_COLUMNS]) if format == "csv" else ""


def body(analysis: Analysis, format: str, words: Symbols | None = None, trace: bool = False) -> str:
    match format:
        case "json":
            return json.dumps(as_json(analysis, trace), ensure_ascii=False) + "\n"
        case "sau":
            lattices, built = Lattices.of(analysis.lattice), Networks.of([analysis.network])
            return networks.sausages(lattices, built, analysis.settings.prune_ratio, words)[0]
        case "mesh":
            return networks.mesh(analysis)
        case "ctm":
            return timed_words.ctm(analysis)
        case "textgrid":
            return timed_words.textgrid(analysis)
        case "csv":
            return _csv(analysis)
        case "text":
            return _summary(analysis)
        case "dot":
            from cnviz.exports import dot

            return dot.network(analysis)
        case "html":
            from cnviz.stepper import offline

            return str(offline.page(analysis))
    raise CnvizError(f"unknown format {format!r}; choose from {', '.join(OUTPUT_FORMATS)}")


def as_json(analysis: Analysis, trace: bool = False) -> dict[str, Any]:
    lattice = analysis.lattice
    classes = [
        {
            "start": group.start,
            "end": group.end,
            "epsilon": group.epsilon,
            "words": [{"word": w.word, "posterior": w.posterior, "start": w.start, "end": w.end} for w in group.words],
        }
        for group in analysis.classes
    ]
    found = {
        "id": lattice.id,
        "prompt": analysis.prompt or None,
        "one_best": lattice.one_best,
        "consensus": [
            {"word": w.word, "confidence": w.posterior, "start": w.start, "end": w.end} for w in analysis.kept
        ],
        "concepts": analysis.reading.concepts,
        "interpretation": analysis.interpretation,
        "intent": analysis.decision.intent,
        "slots": analysis.decision.slots,
        "rejected": analysis.rejected,
        "decision": analysis.action,
        "probability": analysis.probability,
        "tuned": analysis.settings.tuning is not None,
        "question": analysis.decision.question if analysis.action is Action.CONFIRM else None,
        "measures_doubt": lattice.measures_doubt,
        "alternatives": [
            {"interpretation": one.interpretation, "probability": one.probability} for one in analysis.alternatives
        ],
        "classes": classes,
        "settings": record(lattice, analysis.settings),
    }
    if trace:
        found["trace"] = _add_trace(analysis, classes)
    return found


def _add_trace(analysis: Analysis, classes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give each word its arcs, and return the decisions."""
    lattice, network = analysis.lattice, analysis.network
    arcs: defaultdict[int, list[int]] = defaultdict(list)
    if network.arc_entry is not None:
        for position, entry in sorted(zip(lattice.position.tolist(), network.arc_entry.tolist(), strict=True)):
            arcs[entry].append(position)
    for group, written in zip(analysis.classes, classes, strict=True):
        for entry, word in enumerate(written["words"], network.offset[group.place]):
            word["arcs"] = arcs[entry]
    if analysis.trace is None:
        return []
    made = analysis.trace.decisions
    columns = lattice.position[made["arc"]].tolist(), made["step"].tolist(), made["action"].tolist()
    decisions = [
        {"arc": arc, "step": step, "action": ACTIONS[action]} for arc, step, action in zip(*columns, strict=True)
    ]
    for index in made["sliver"].nonzero()[0].tolist():
        decisions[index]["sliver"] = True
    return decisions


def _csv(analysis: Analysis) -> str:
    kept, settings = set(analysis.kept), comment(analysis)
    table = [
        [
            *(analysis.lattice.id, number, round(group.start, 4), round(group.end, 4), group.epsilon),
            *(word.word, word.posterior, word.start, word.end, int(word in kept), ""),
        ]
        for number, group in enumerate(analysis.classes, 1)
        for word in group.words
    ] or [[analysis.lattice.id, *[""] * (len(_CSV_COLUMNS) - 1)]]
    table[0][-1] = settings
    return spreadsheet.rows(table)


def _summary(analysis: Analysis) -> str:
    lines = [analysis.lattice.id, *([f"  prompt          {analysis.prompt}"] if analysis.prompt else [])]
    lines.append(f"  1-best          {' '.join(analysis.lattice.one_best)}")
    lines.append(f"  consensus       {' '.join(word.word for word in analysis.kept)}")
    if analysis.rules or analysis.rejected:
        why = f": {analysis.rejected}" if analysis.rejected else ""
        lines.append(f"  interpretation  {analysis.interpretation or f'(rejected{why})'}")
    if analysis.probability is not None:
        asked = f": {analysis.decision.question}" if analysis.action is Action.CONFIRM else ""
        sure = f"at {rounded(analysis.probability)}" if analysis.lattice.measures_doubt else "with no measure of doubt"
        if analysis.settings.tuning:
            sure = f"at {rounded(analysis.probability)} (tuned)"
        lines.append(f"  decision        {analysis.action}, {sure}{asked}")
    for group in analysis.classes:
        entries = [(word.word, word.posterior) for word in group.words[:4]] + [("ε", group.epsilon)]
        shown = "  ".join(
            f"{word} {rounded(p)}" for word, p in sorted(entries, key=lambda entry: -entry[1]) if p >= 0.005
        )
        lines.append(f"  {group.start:6.2f} {group.end:6.2f}   {shown}")
    return "\n".join(lines) + "\n\n"
