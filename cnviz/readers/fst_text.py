"""Read FSTs printed as text: Kaldi's text archives, and OpenFst's own format, which has one cost and no times."""

from __future__ import annotations

import re

import numpy as np

from cnviz.compiled import Floats, Ints
from cnviz.lattice.graph import Graph
from cnviz.lattice.model import Assumptions
from cnviz.ragged import Ragged
from cnviz.read_options import ReadOptions
from cnviz.readers import fst_cuts, k2, kaldi
from cnviz.readers.excerpt import Excerpt, Format
from cnviz.readers.fields import Fields, texts
from cnviz.readers.fst_cuts import ARC
from cnviz.readers.symbols import spell
from cnviz.text import quote

_STATE = re.compile(rb"[ \t]*\d+(\s|\Z)")
_WEIGHTED_FINAL = re.compile(rb"[ \t]*\d+[ \t]+-?\d[-+.,_\de]*\s*")
_KALDI_WEIGHT = re.compile(rb"\s[-+.\de]+,[-+.\de]+(,[\d_]*)?\s")
_WORD_IN_PLACE = re.compile(rb"\n[ \t]*\d+[ \t]+\d+[ \t]+(\d*[^\d\s]|\d+[ \t]+\d*[^\d\s,][^\s,]*\s)")
_FOUR_FIELDS = re.compile(rb"\n[ \t]*\d+[ \t]+\d+[ \t]+\S+[ \t]+\S")
_OUTPUT_WORD = re.compile(  # as the only label, or as the second
    rb"(?m)^[ \t]*\d+[ \t]+\d+[ \t]+(?:[^-\d\s]\S*(?:[ \t]+-?\d*\.\d+)?[ \t\r]*$|\S+[ \t]+(?!Infinity|inf\b)[^-+.\d\s])"
)
_ONLY_KEYS = re.compile(rb"(\S+ \r?\n\s*\n)+")


def _recognises_fst(head: bytes) -> bool:
    lines = [line for line in head.split(b"\n", 200)[:200] if line.strip() and not line.startswith(b"#")]
    return any(map(ARC.match, lines)) and 3 * sum(bool(_STATE.match(line)) for line in lines) >= len(lines)


def _recognises_kaldi(head: bytes) -> bool:
    if not _recognises_fst(head):
        return bool(_ONLY_KEYS.fullmatch(head))
    # lattice-to-fst writes keys too, but two labels and at most one cost.
    return bool(_KALDI_WEIGHT.search(head)) or (fst_cuts.has_key(head) and not _FOUR_FIELDS.search(head))


def _states(table: Fields) -> tuple[Ints, Ints, Ints, int, Ints, Ints, Ints]:
    """The rows of arcs and of final states; then the states' names, the start, sources, targets and finals."""
    titled = len(table) > 0 and not (ARC.match(table.text(0)) or _WEIGHTED_FINAL.fullmatch(table.text(0)))
    rows = np.arange(int(titled), len(table))  # past a key or a title
    if (wide := table.width[rows] > 5).any():
        raise table.fault(table.row(rows, wide), "a line has at most 5 fields: from, to, two labels and a weight")
    arcs, finals = rows[table.width[rows] > 2], rows[table.width[rows] <= 2]
    parts = [table.integers(0, arcs, "the state"), table.integers(1, arcs, "the target state")]
    parts.append(table.integers(0, finals, "the final state"))
    last_given = list({state: place for place, state in enumerate(parts[2].tolist())}.values())
    if len(last_given) < len(finals):  # a later line replaces a state's final weight
        finals, parts[2] = finals[last_given], parts[2][last_given]
    every = np.concatenate(parts)
    if len(every) and every.max() < len(every):
        names, place = np.arange(every.max() + 1), every
    else:
        names, place = np.unique(every, return_inverse=True)
    source, target, ends = np.split(place, [len(arcs), 2 * len(arcs)])
    start = 0 if not len(rows) else int(source[0] if len(arcs) and arcs[0] == rows[0] else ends[0])
    whole = re.search(rb"\n\s*\n\Z" if table.excerpt.format == "kaldi-text" else rb"\n\Z", table.excerpt.data[-20:])
    if len(arcs) and not whole and len(loose := np.setdiff1d(target, np.append(source, ends))):
        raise table.fault(
            len(table) - 1, f"the file looks cut off: state {names[loose[0]]} leads nowhere and is not final"
        )
    return arcs, finals, names, start, source, target, ends


def _kaldi_weights(table: Fields, rows: Ints, column: int) -> Floats:
    """``graph,acoustic`` or ``graph,acoustic,tid_tid_…``. An absent weight is 0."""
    weights, given = np.zeros((3, len(rows))), table.has(column, rows)
    start, end = table.start[column][rows[given]], table.end[column][rows[given]]
    graph, comma = table.scan(start, end)
    acoustic, stop = table.scan(np.minimum(comma + 1, end), end)
    sound = (table.data[comma] == ord(",")) & ((stop == end) | (table.data[stop] == ord(",")))
    if (wrong := ~sound | np.isnan(graph) | np.isnan(acoustic)).any():
        row = table.row(rows[given], wrong)
        raise table.fault(row, f"the weight {quote(table.field(column, row))} is not two numbers with a comma between")
    weights[:, given] = graph, acoustic, (end > stop + 1) + table.count(b"_", stop, end)
    return weights


def _parse_kaldi(excerpt: Excerpt, options: ReadOptions) -> Graph:
    table = Fields(excerpt, 5)
    arcs, finals, names, start, source, target, ends = _states(table)
    wide = arcs[table.width[arcs] > 3]  # the fourth field is a CompactLattice's weight, or a Lattice's word
    state_level = bool(2 * np.count_nonzero(table.count(b",", table.start[3][wide], table.end[3][wide])) < len(wide))
    if (wrong := table.width[arcs] == (3 if state_level else 5)).any():
        raise table.fault(table.row(arcs, wrong), f"the other arcs have {'4 or 5' if state_level else '3 or 4'} fields")
    weights = _kaldi_weights(table, arcs, 4 if state_level else 3)
    if state_level:
        weights[2] = table.integers(2, arcs, "the transition-id") > 0
    label, written = table.words(3 if state_level else 2, arcs)
    final_weights = _kaldi_weights(table, finals, 1)
    labels = texts(written, excerpt)
    sizes = Ragged.of([len(source)]), Ragged.of([len(names)]), Ragged.of([len(ends)])
    fst = kaldi.Fst(names, start, source, target, label, labels, weights, ends, final_weights, state_level, *sizes)
    fst.line = table.line[arcs]
    return kaldi.to_graph(fst, excerpt, options)


def _parse_openfst(excerpt: Excerpt, options: ReadOptions) -> Graph:
    if k2.has_last_arc(excerpt.data):  # in a long file, past where formats are told apart
        return k2.parse(excerpt, options)
    table = Fields(excerpt, 5)
    arcs, finals, names, start, source, target, ends = _states(table)
    if not len(arcs):
        return Graph.empty(Assumptions("openfst", "none", "combined"))
    final_cost = table.numbers(1, finals, "the final cost", default=0.0)
    if not len(finals):
        ends, final_cost = np.setdiff1d(target, source), np.zeros(1)
        if excerpt.alone or len(ends) != 1:
            cause = "no state is final, so no path leads to an end; is the file cut off?"
            raise excerpt.fault(cause, excerpt.last_line)
    word_column = 3 if _is_transducer(table, arcs) else 2
    label, written = table.words(word_column, arcs)
    labels, words, numbered = spell(texts(written, excerpt), excerpt, options)
    cost = table.numbers(word_column + 1, arcs, "the cost", default=0.0)
    if "eps" in labels or ".saus" in excerpt.source.name:
        cost = _sausage_costs(cost, source, target)
    assumed = Assumptions("openfst", "none", "combined", words=words, word_numbers=numbered)
    graph = Graph(assumed, names, start, 0, source, target, label, labels, -cost, np.zeros(len(arcs)))
    graph.line = table.line[arcs]
    graph.end_at(ends, acoustic=-final_cost)
    return graph


def _sausage_costs(given: Floats, source: Ints, target: Ints) -> Floats:
    """Mangu's consensus tool writes its networks in this shape, with posteriors where the costs would be."""
    posteriors = (target == source + 1).all() and given.min() >= 0
    return -np.log(given) if posteriors and (abs(np.bincount(source, given)[source] - 1) < 0.02).all() else given


def _is_transducer(table: Fields, arcs: Ints) -> bool:
    """Four fields are two labels, or one label and a cost. Other lines, or the fourth field itself, tell which."""
    width = table.width[arcs]
    if (width == 5).any() and (width == 3).any():
        odd = width == (3 if (width == 3).sum() < (width == 5).sum() else 5)
        raise table.fault(table.row(arcs, odd), "some arcs have one label and others two")
    if (width != 4).any():
        return bool((width == 5).any())
    numeric = []
    for column in (2, 3):
        value, stop = table.scan(table.start[column][arcs], table.end[column][arcs])
        numeric.append(np.where(stop == table.end[column][arcs], value, np.nan))
    if 2 * np.isnan(numeric[1]).sum() > len(arcs) or np.array_equal(numeric[0], numeric[1]):
        return True
    if np.isnan(numeric[0]).any() or (numeric[1] != np.abs(numeric[1]).round()).any():
        return False
    if fst_cuts.has_key(table.excerpt.data):  # Kaldi always prints both labels
        return True
    raise table.fault(int(arcs[0]), "the fourth field could be a label or a cost; print both labels and the cost")


KALDI = Format(
    _recognises_kaldi, _parse_kaldi, fst_cuts.at_key, fst_cuts.archive_name, numbered=True, spelled=_WORD_IN_PLACE
)
OPENFST = Format(_recognises_fst, _parse_openfst, fst_cuts.cut, fst_cuts.name, numbered=True, spelled=_OUTPUT_WORD)
