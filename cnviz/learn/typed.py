"""A small lattice typed in a table."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from cnviz import limits
from cnviz.compiled import Floats
from cnviz.errors import CnvizError, InputError
from cnviz.lattice.assemble import assemble
from cnviz.lattice.graph import NULL, Graph
from cnviz.lattice.model import Assumptions, Lattice
from cnviz.quantities import number
from cnviz.read_options import ReadOptions
from cnviz.text import listing, quote, sentence

_FAINT = math.log(1e-4)
FILE = "typed.slf"
COLUMNS = ("from", "to", "word", "start", "end", "score")
EXAMPLE = (
    (0, 1, "pay", 0.0, 0.4, 1.0),
    (1, 3, "bill", 0.4, 1.0, 0.45),
    (1, 2, "the", 0.4, 0.6, 0.55),
    (2, 3, "bill", 0.6, 1.0, 0.6),
    (2, 3, "pill", 0.6, 1.0, 0.4),
)


def _blank(cell: object) -> bool:
    return cell is None or cell != cell or not str(cell).strip()


def scores(lattice: Lattice) -> tuple[list[float], bool]:
    """Each arc's score, and whether they are logs, as they are where probabilities would be too small to read."""
    logs = bool((lattice.score < _FAINT).any())
    return [float(f"{score:.8g}") for score in (lattice.score if logs else np.exp(lattice.score))], logs


def as_rows(lattice: Lattice) -> list[tuple[Any, ...]]:
    """A typed lattice as its table again."""
    rows, score = [], scores(lattice)[0]
    for arc in np.argsort(lattice.position):
        ends = lattice.node_names[[lattice.source[arc], lattice.target[arc]]].tolist()
        word = lattice.vocabulary[lattice.word[arc]]
        times = (float(lattice.start[arc]), float(lattice.end[arc])) if lattice.timed else (math.nan, math.nan)
        rows.append((*ends, "" if word == NULL else word, *times, score[arc]))
    return rows


def as_lattice(table: Iterable[Iterable[Any]]) -> Lattice:
    """Raises ``CnvizError``, naming the row."""
    try:
        return lattice_of(dict(enumerate(table, 1)), "row")
    except InputError as error:
        raise CnvizError(f"{f'Row {error.line}' if error.line else 'The table'}: {sentence(error.cause)}") from None


def lattice_of(table: Mapping[int, Iterable[Any]], noun: str) -> Lattice:
    """From rows by their numbers, each of which messages call a ``noun``. Raises ``InputError``."""
    every = {n: _cells(n, row) for n, row in table.items()}
    rows = {n: cells for n, cells in every.items() if any(cell is not None for cell in cells)}
    if not rows:
        raise _fault(None, "there is no arc")
    if len(rows) > limits.TYPED_ARCS:
        raise _fault(None, f"{len(rows):,} arcs is over the limit of {limits.TYPED_ARCS}; upload it as a lattice file")
    times, lines = _times(rows, noun), np.array(list(rows))
    names, ends = np.unique(np.array([cells[:2] for cells in rows.values()], np.int64).T, return_inverse=True)
    source, target = ends.reshape(2, -1)
    if times and (untimed := set(names.tolist()) - set(times)):
        raise _fault(None, f"give a time for node {listing(map(str, sorted(untimed)))}, or for no node at all")
    outer = []
    for what, side, other in ("start", source, target), ("end", target, source):
        if len(found := np.setdiff1d(side, other)) > 1:
            cause = f"nodes {listing(map(str, names[found]))} could each be the {what}; a lattice has only one"
            raise _fault(int(lines[np.isin(side, found)][-1]), cause)
        outer.append(int(found[0]) if len(found) else 0)

    words = [NULL if cells[2] is None else str(cells[2]).strip() for cells in rows.values()]
    weights = _weights({n: cells[5] for n, cells in rows.items()})
    assumed = Assumptions("slf", "links" if times else "none")
    graph = Graph(
        assumed, names, outer[0], outer[1], source, target, np.arange(len(rows)), words, np.zeros(len(rows)), weights
    )
    graph.time = np.array([times[name] for name in names.tolist()], np.float64) if times else None
    graph.line = lines
    lattice = assemble(graph, ReadOptions(), "typed", FILE, int(lines[0]))
    if times and (backwards := lattice.time[target] < lattice.time[source]).any():
        raise _fault(int(lines[backwards][0]), "the arc ends before it starts")
    return replace(lattice, id=" ".join(lattice.one_best) or "silence")


def _fault(row: int | None, cause: str) -> InputError:
    return InputError(FILE, row, cause)


def _cells(n: int, row: Iterable[Any]) -> list[Any]:
    """A word as it is, any other cell as a number, and a blank as None."""
    try:
        cells = zip(COLUMNS, row, strict=True)
        return [None if _blank(cell) else cell if name == "word" else _finite(str(cell)) for name, cell in cells]
    except CnvizError as error:
        raise _fault(n, str(error)) from None


def _finite(text: str) -> float:
    if not math.isfinite(value := number(text)):
        raise CnvizError(f"{quote(text)} is not a number")
    return value


def _times(rows: Mapping[int, list[Any]], noun: str) -> dict[int, float]:
    """Of the nodes that were given one."""
    times: dict[int, tuple[float, int]] = {}
    for n, (source, target, _, start, end, _) in rows.items():
        if source is not None and source == target:
            raise _fault(n, "an arc cannot lead from a node to itself")
        for node, time in (source, start), (target, end):
            if node is None or not 0 <= node <= limits.ARCS or node != int(node):
                raise _fault(n, "“from” and “to” are node numbers, such as 0 and 1")
            if time is not None and (known := times.setdefault(int(node), (time, n)))[0] != time:
                raise _fault(n, f"node {node:g} is at {time:g} s here, but at {known[0]:g} s in {noun} {known[1]}")
    return {node: time for node, (time, _) in times.items()}


def _weights(given: Mapping[int, float | None]) -> Floats:
    """Scores are probabilities, or natural logs if any is negative. With none at all, every path is as likely."""
    known = [score for score in given.values() if score is not None]
    if not known:
        return np.zeros(len(given))
    logs = min(known) < 0
    for n, score in given.items():
        if score is None:
            raise _fault(n, "give this arc a score, as the others have")
        if abs(score) > limits.SCORE:
            raise _fault(n, "the score is too far from 0")
        if score == 0 and not logs:
            raise _fault(n, "with a score of 0 the arc is on no path; give it a small one, or delete it")
    return np.array(known, np.float64) if logs else np.log(known)
