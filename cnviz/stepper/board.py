"""What the board draws, packed for the browser: a JSON header, then columns of numbers.

The time axis is cut into cells, each with a least width, so that a short class stays legible. Where there is a
network, cell k is class k of its row, or a pause.
"""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import numpy as np

from cnviz.compiled import Floats, Ints
from cnviz.figures.colours import concept_colours
from cnviz.lattice.model import Lattice
from cnviz.network.model import Network
from cnviz.network.passes import FIRST_CLASS, HEAD, SPLIT, TAIL, UNPLACED
from cnviz.network.steps import Admits
from cnviz.network.trace import Trace
from cnviz.pipeline import Analysis
from cnviz.quantities import TOLERANCE
from cnviz.rules.model import Rules
from cnviz.stepper import lanes, sums
from cnviz.stepper.stages import Progress, algorithm

_SLIVER, _SPINE, _DECIDING = 4, 17, 112
"""Pixels for a negligible class, for a faint one whose word is written upwards, and for the deciding one."""
_NON_WORD, _EMPTY, _NON_EMPTY = range(3)


class BoardData(NamedTuple):
    header: dict[str, Any]
    columns: dict[str, np.ndarray]


def pack(*every: BoardData, **header: Any) -> bytes:
    buffers, layout, at = [], {}, 0
    for data in every:
        header = {**data.header, **header}
        for name, values in data.columns.items():
            if values.dtype.kind != "f":
                most = int(np.abs(values).max(initial=0))
                values = values.astype("<i1" if most < 2**7 else "<i2" if most < 2**15 else "<i4")
            layout[name] = values.dtype.name, at, len(values)
            buffers += [values.tobytes(), bytes(-values.nbytes % 8)]
            at += values.nbytes + len(buffers[-1])
    text = json.dumps({**header, "columns": layout}).encode()
    text += b" " * (-len(text) % 8)
    return b"".join([len(text).to_bytes(8, "little"), text, *buffers])


def lattice_data(lattice: Lattice, rules: Rules, most_lanes: int) -> BoardData:
    arcs, lane = lanes.lay_out(lattice, most_lanes)
    colours = concept_colours(rules)
    phrases = {word: phrase for word in lattice.vocabulary if (phrase := rules.alone(word))}
    for match in rules.read(lattice.one_best).matches:
        phrases = {lattice.one_best[i]: match.phrase for i in match.positions} | phrases
    header = {
        "name": lattice.id,
        "timed": lattice.timed,
        "measuresDoubt": lattice.measures_doubt,
        "arcs": len(lattice),
        "joined": lanes.is_joined(lattice, arcs),
        "bestArcs": len(lattice.best_path),
        "words": lattice.vocabulary,
        "colours": [colours[phrases[word].concept] if word in phrases else "" for word in lattice.vocabulary],
    }
    non_empty = [rules.is_non_empty(word) for word in lattice.vocabulary]
    kind = np.where(lattice.is_word, np.where(non_empty, _NON_EMPTY, _EMPTY), _NON_WORD)
    fields = "word", "source", "target", "start", "end", "position"
    drawn = {f"drawn{field.title()}": getattr(lattice, field)[arcs] for field in fields}
    drawn["drawnPosterior"] = lattice.word_posterior[arcs]
    return BoardData(header, {"kind": kind, "drawnArc": arcs, "drawnLane": lane, **drawn})


def _word_widths(lattice: Lattice) -> Ints:
    return np.clip(np.array([len(word) for word in lattice.vocabulary], np.int64) * 15 // 2 + 42, 58, 150)


def time_data(lattice: Lattice) -> BoardData:
    """Cells for a lattice on its own: the arcs of its best path."""
    path = lattice.best_path
    edges = np.maximum.accumulate(np.append(lattice.start[path], lattice.time[lattice.last]))
    width = np.where(lattice.carries_word[path], _word_widths(lattice)[lattice.word[path]], _SLIVER)
    return BoardData({}, {"edges": edges, "width": width})


def _cells(lattice: Lattice, network: Network, cell: Ints, edges: Floats) -> dict[str, np.ndarray]:
    """``cell`` gives each class's. Widths do not depend on the pruning ratio, so classes stay in place as it moves."""
    leaders = network.offset[:-1]
    fitting = np.where(network.posterior >= 0.05, _word_widths(lattice)[network.word], 0)
    fitting[leaders] = _word_widths(lattice)[network.word[leaders]]
    best = network.posterior[leaders]
    best[np.setdiff1d(network.class_of(lattice.pivot), -1)] = 1
    full = (best >= 0.08) | (len(lattice) <= lanes.SMALL)
    width = np.full(len(edges) - 1, _SLIVER)
    number, ratio, kept_up_to, epsilon = np.zeros((4, len(width)))
    if len(network):
        width[cell] = np.where(full, np.maximum.reduceat(fitting, leaders), np.where(best >= 0.002, _SPINE, _SLIVER))
    number[cell], ratio[cell], epsilon[cell] = np.arange(len(network)) + 1, network.ratio, network.epsilon
    kept_up_to[cell] = network.posterior[leaders] + TOLERANCE
    # A class is pruned at a ratio below its own, and its best word dropped at a threshold above its own.
    limits = {"ratio": ratio / (1 + TOLERANCE), "keptUpTo": kept_up_to}
    return {"edges": edges, "width": width, "number": number.astype(np.int64), "epsilon": epsilon, **limits}


def network_data(lattice: Lattice, network: Network, drawn: Ints, deciding: int | None) -> BoardData:
    """A finished row of classes. The one on which the meaning hangs is marked, and has room for its words."""
    before = np.append(lattice.time[lattice.first], network.end)
    after = np.append(network.start, lattice.time[lattice.last])
    pause = after > before + 1e-6
    cell = np.arange(len(network)) + np.cumsum(pause)[:-1]
    starts = np.insert(network.start, np.flatnonzero(pause), before[pause])
    edges = np.maximum.accumulate(np.append(starts, max(before[-1], after[-1])))
    columns: dict[str, np.ndarray] = {
        "entryCell": cell[network.entry_class],
        "entryWord": network.word,
        "entryMass": network.posterior,
        "entryStart": network.word_start.astype(np.float32),
        "entryEnd": network.word_end.astype(np.float32),
        "drawnCell": np.append(cell, -1)[network.class_of(drawn)],
    }
    cells = _cells(lattice, network, cell, edges)
    if deciding is None:
        return BoardData({}, cells | columns)
    words = network.word[network.offset[deciding] : network.offset[deciding + 1]]
    cells["width"][cell[deciding]] = max(_DECIDING, _word_widths(lattice)[words[:5]].max())
    return BoardData({"deciding": deciding + 1}, cells | columns)


def _stages(trace: Trace, progress: Progress) -> list[dict[str, Any]]:
    stages: list[dict[str, Any]] = [{"name": stage.name, "end": stage.end} for stage in progress.stages]
    for stage, step in zip(stages[1:], trace.steps, strict=False):
        stage.update(mayDefer=step.may_defer, byConcept=step.admits is Admits.SYNONYMS)
    return stages


def _overlaps(trace: Trace, cell_of: Ints) -> dict[str, np.ndarray]:
    """Each distinct list of overlaps is sent once: its total, then pairs of a cell and a time in thousandths."""
    total, classes, amounts = trace.overlaps
    pairs = np.stack([cell_of[classes], np.rint(1000 * amounts).astype(np.int64)], axis=2)
    rows = np.column_stack([total, pairs.reshape(len(total), 2 * classes.shape[1])])
    # Sorting by a hash is far quicker than by whole rows. If two share one, a list is merely sent more than once.
    order = np.argsort(rows @ np.random.default_rng(0).integers(2**62, size=rows.shape[1]))
    rows = rows.take(order, axis=0)
    is_new, row_of = np.ones(len(rows), np.bool_), np.empty(len(rows), np.int64)
    is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    row_of[order] = np.cumsum(is_new) - 1
    return {"overlapsRow": row_of, "overlaps": rows[is_new].ravel()}


def trace_data(analysis: Analysis, trace: Trace, progress: Progress, drawn: Ints) -> BoardData:
    """The decisions, with classes renumbered as cells."""
    lattice, made, classes, row, network = trace.lattice, trace.decisions, trace.classes, trace.row, trace.network
    cell_of = np.full(len(classes) + 1, -2)  # the spare last entry is where "no class" looks
    cell_of[row], cell_of[HEAD], cell_of[TAIL] = np.arange(len(row)), -1, len(row)
    entry_cell = cell_of[made["home"][trace.first_decision]]
    used = np.unique(entry_cell)
    edges = np.append(classes["start"][row], classes["end"][row[-1:]])

    placed_at = np.full(len(lattice), -1)
    placed_at[made["arc"][trace.placing]] = trace.placing
    opening = np.flatnonzero((made["action"] == SPLIT) | (made["step"] == 0))
    opened_at = np.full(len(row), len(lattice.pivot))  # a pause opens with the pivot's last word
    opened_at[cell_of[made["home"][opening]]] = opening + 1
    leader_at, leader_word = trace.leader_changes
    arc_entry = np.where(placed_at >= 0, trace.entry[placed_at], -1)

    concepts = {
        int(cell_of[trace.home[lattice.pivot[match.positions[0]]]]): match.phrase.label
        for match in analysis.rules.read(lattice.one_best).matches
        if len(match.positions) == 1
    }
    header = {
        "hasRules": bool(analysis.rules),
        "stages": _stages(trace, progress),
        "lines": [line._asdict() for line in algorithm(trace.steps)],
        "leftOut": int((lattice.carries_word & (trace.home == UNPLACED)).sum()),
        "meanings": progress.meanings,
        "pivotConcepts": concepts,
        "sums": sums.stops(lattice, drawn, arc_entry) if lattice.measures_doubt else None,
        "listedOverlaps": trace.overlaps.classes.shape[1],
    }
    columns = {
        "parent": cell_of[classes["parent"][row]],
        "byAge": cell_of[FIRST_CLASS:-1],
        "openedAt": opened_at,
        "entryCell": entry_cell,
        "entryWord": network.word,
        "entryFirst": trace.first_decision,
        "arc": made["arc"],
        "action": made["action"],
        "sliver": made["sliver"].astype(np.int8),
        "conflictOf": trace.conflicts.decision,
        "conflictArc": trace.conflicts.arc,
        **_overlaps(trace, cell_of),
        "entry": trace.entry,
        **{name: cell_of[made[name]] for name in ("candidate", "after", "before")},
        "leaderAt": leader_at,
        "leaderWord": leader_word,
        "time": lattice.time,
        "source": lattice.source,
        "target": lattice.target,
        "word": lattice.word,
        "posterior": lattice.word_posterior.astype(np.float32),
        "position": lattice.position,
        "drawnCell": cell_of[trace.home[drawn]],
        "drawnPlacedAt": placed_at[drawn],
        "drawnScore": lattice.score[drawn],
    }
    if lattice.confidence is not None:
        columns["withRivals"] = lattice.posterior.astype(np.float32)
    return BoardData(header, _cells(lattice, network, used, edges) | columns)
