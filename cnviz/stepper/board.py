"""What the board draws, packed for the browser: a JSON header, then columns of numbers.

The time axis is cut into cells, each with a least width, so that a short class stays legible. Where there is a
network, cell k is class k of its row, or a pause. The board always has the whole axis, but the arcs and words of
one portion only.
"""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import numpy as np

from cnviz.compiled import Flags, Floats, Ints
from cnviz.figures.colours import concept_colours
from cnviz.lattice.model import Lattice
from cnviz.network.model import Network
from cnviz.quantities import TOLERANCE
from cnviz.rules.model import Rules
from cnviz.stepper import lanes
from cnviz.stepper.portions import WHOLE, Portion

_SLIVER, _SPINE, _DECIDING = 4, 17, 112
"""Pixels for a negligible class, for a faint one whose word is written upwards, and for the deciding one."""
_NON_WORD, _EMPTY, _NON_EMPTY = range(3)


class Rows(NamedTuple):
    """Some of a column. The browser looks them up by their numbers, as it would in the whole."""

    numbers: Ints
    values: np.ndarray


Columns = dict[str, np.ndarray | Rows]


class BoardData(NamedTuple):
    header: dict[str, Any]
    columns: Columns


def rows(needed: Flags, **columns: np.ndarray) -> Columns:
    """Where many are needed, the whole columns are hardly larger, and far quicker to use."""
    numbers = np.flatnonzero(needed)
    if 4 * len(numbers) >= len(needed):
        return dict(columns)
    return {name: Rows(numbers, values[numbers]) for name, values in columns.items()}


def pack(*every: BoardData, **header: Any) -> bytes:
    buffers: list[bytes] = []
    places: dict[int, tuple[str, int, int]] = {}

    def place(values: np.ndarray) -> tuple[str, int, int]:
        """An array that several columns share is sent once."""
        if (identity := id(values)) not in places:
            if values.dtype.kind != "f":
                most = int(np.abs(values).max(initial=0))
                values = values.astype("<i1" if most < 2**7 else "<i2" if most < 2**15 else "<i4")
            places[identity] = values.dtype.name, sum(map(len, buffers)), len(values)
            buffers.extend([values.tobytes(), bytes(-values.nbytes % 8)])
        return places[identity]

    layout = {}
    for data in every:
        header = {**data.header, **header}
        for name, column in data.columns.items():
            layout[name] = (
                [place(column.values), place(column.numbers)] if isinstance(column, Rows) else [place(column)]
            )
    text = json.dumps({**header, "columns": layout}).encode()
    text += b" " * (-len(text) % 8)
    return b"".join([len(text).to_bytes(8, "little"), text, *buffers])


class Drawing:
    """The arcs of a lattice that are drawn. They are laid out once, so that an arc has one lane in every portion."""

    def __init__(self, lattice: Lattice, rules: Rules, most_lanes: int) -> None:
        self.lattice, (self.arcs, self.lane) = lattice, lanes.lay_out(lattice, most_lanes)
        colours = concept_colours(rules)
        phrases = {word: phrase for word in lattice.vocabulary if (phrase := rules.alone(word))}
        for match in rules.read(lattice.one_best).matches:
            for place in match.positions:
                phrases.setdefault(lattice.one_best[place], match.phrase)
        self.header = {
            "name": lattice.id,
            "timed": lattice.timed,
            "measuresDoubt": lattice.measures_doubt,
            "arcs": len(lattice),
            "hidden": len(lattice) - len(self.arcs),
            "lanes": int(self.lane.max(initial=0)) + 1,
            "joined": lanes.is_joined(lattice, self.arcs),
            "words": lattice.vocabulary,
            "colours": [colours[phrases[word].concept] if word in phrases else "" for word in lattice.vocabulary],
        }
        non_empty = [rules.is_non_empty(word) for word in lattice.vocabulary]
        self.kind = np.where(lattice.is_word, np.where(non_empty, _NON_EMPTY, _EMPTY), _NON_WORD)

    def _is_in(self, portion: Portion) -> Flags:
        return portion.overlaps(self.lattice.start[self.arcs], self.lattice.end[self.arcs])

    def arcs_in(self, portion: Portion) -> Ints:
        return self.arcs[self._is_in(portion)]

    def data(self, portion: Portion = WHOLE) -> BoardData:
        arcs, lane = self.arcs_in(portion), self.lane[self._is_in(portion)]
        fields = "word", "source", "target", "start", "end", "position"
        drawn = {f"drawn{field.title()}": getattr(self.lattice, field)[arcs] for field in fields}
        drawn["drawnPosterior"] = self.lattice.word_posterior[arcs]
        header = {"portion": portion._asdict(), "bestArcs": int((lane == 0).sum())}
        return BoardData(self.header | header, {"kind": self.kind, "drawnArc": arcs, "drawnLane": lane, **drawn})


def _word_widths(lattice: Lattice) -> Ints:
    return np.clip(np.array([len(word) for word in lattice.vocabulary], np.int64) * 15 // 2 + 42, 58, 150)


def time_data(lattice: Lattice) -> BoardData:
    """Cells for a lattice on its own: the arcs of its best path."""
    path = lattice.best_path
    edges = np.maximum.accumulate(np.append(lattice.start[path], lattice.time[lattice.last]))
    width = np.where(lattice.carries_word[path], _word_widths(lattice)[lattice.word[path]], _SLIVER)
    return BoardData({}, {"edges": edges, "width": width})


def cells_in(portion: Portion, edges: Floats) -> Flags:
    return portion.overlaps(edges[:-1], edges[1:])


def cell_columns(
    lattice: Lattice, network: Network, cell: Ints, edges: Floats, in_view: Flags, deciding: int | None = None
) -> Columns:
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
    if deciding is not None:
        words = network.word[network.offset[deciding] : network.offset[deciding + 1]]
        width[cell[deciding]] = max(_DECIDING, _word_widths(lattice)[words[:5]].max())
    number[cell], ratio[cell], epsilon[cell] = np.arange(len(network)) + 1, network.ratio, network.epsilon
    kept_up_to[cell] = network.posterior[leaders] + TOLERANCE
    # A class is pruned at a ratio below its own, and its best word dropped at a threshold above its own.
    limits = rows(in_view, ratio=ratio / (1 + TOLERANCE), keptUpTo=kept_up_to, epsilon=epsilon)
    return {"edges": edges, "width": width, "number": number.astype(np.int64), **limits}


def network_data(
    lattice: Lattice, network: Network, drawn: Ints, deciding: int | None, portion: Portion = WHOLE
) -> BoardData:
    """A finished row of classes. The one on which the meaning hangs is marked, and has room for its words."""
    before = np.append(lattice.time[lattice.first], network.end)
    after = np.append(network.start, lattice.time[lattice.last])
    pause = after > before + 1e-6
    cell = np.arange(len(network)) + np.cumsum(pause)[:-1]
    starts = np.insert(network.start, np.flatnonzero(pause), before[pause])
    edges = np.maximum.accumulate(np.append(starts, max(before[-1], after[-1])))
    in_view, entry_cell = cells_in(portion, edges), cell[network.entry_class]
    entries = in_view[entry_cell]
    columns: Columns = {
        "entryCell": entry_cell[entries],
        "entryWord": network.word[entries],
        "entryMass": network.posterior[entries],
        "entryStart": network.word_start[entries].astype(np.float32),
        "entryEnd": network.word_end[entries].astype(np.float32),
        "drawnCell": np.append(cell, -1)[network.class_of(drawn)],
    }
    header = {} if deciding is None else {"deciding": deciding + 1}
    return BoardData(header, cell_columns(lattice, network, cell, edges, in_view, deciding) | columns)
