"""From a file's graph to a lattice: check it, score it, trim it and sort it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cnviz import limits
from cnviz.compiled import Flags, Floats, Ints, kernel
from cnviz.errors import InputError
from cnviz.lattice import paths
from cnviz.lattice.batch import Identity, Lattices
from cnviz.lattice.graph import Graph
from cnviz.lattice.model import Assumptions, Lattice
from cnviz.lattice.vocabularies import Vocabularies
from cnviz.lattice.words import word_test
from cnviz.quantities import TOLERANCE
from cnviz.ragged import Ragged
from cnviz.read_options import NULL_WORDS, ReadOptions, in_text

_Fault = Callable[[str, int | None], InputError]
_NULL_WORDS = frozenset(NULL_WORDS)


def assemble(graph: Graph, options: ReadOptions, name: str, file: str, line: int | None = None) -> Lattice:
    """Of a graph that holds one lattice."""
    return assemble_batch(graph, options, [Identity(name, file, line)])[0]


def assemble_batch(graph: Graph, options: ReadOptions, identities: Sequence[Identity]) -> Lattices:
    """Make lattices with their posteriors and best paths.

    Raises ``InputError`` for a cycle or no complete path. Its message is meant for a batch of one.
    """

    def fault(cause: str, arc: int | None) -> InputError:
        name, file, line, _ = identities[0]
        known = None if arc is None or graph.line is None else int(graph.line[arc])
        return InputError(file, known or line, cause if known or line else f"utterance {name}: {cause}")

    arcs, nodes = graph.arcs, graph.nodes
    if (most := arcs.sizes.max()) > limits.ARCS:
        raise fault(f"{most:,} arcs is over the limit of {limits.ARCS:,} in one lattice", None)
    given, graph = graph, _side_by_side(graph, arcs, nodes)
    source, target, first, last = graph.source, graph.target, np.asarray(graph.first), np.asarray(graph.last)
    order = paths.topological_order(source, target, nodes)
    if len(order) < len(source):
        raise _cycle(graph, order, fault)

    vocabulary = tuple(map(sys.intern, sorted(set(graph.labels))))  # so that a corpus holds each word once
    numbers = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
    word = np.array(list(map(numbers.__getitem__, graph.labels)), np.int64)[graph.label]
    assumed = _with_options(graph.assumed, options)
    is_word = np.array(list(map(word_test(assumed.non_words), vocabulary)), np.bool_)

    score = _scores(graph, assumed, fault)
    alpha = paths.forward(order, source, target, score, first, nodes.total)
    beta = paths.backward(order, source, target, score, last, nodes.total)
    if (alpha[last] == -np.inf).any():
        reached = order[alpha[target[order]] > -np.inf]
        start_name, end_name = graph.node_names[[first[0], last[0]]]
        cause = f"no path leads from the start (node {start_name}) to the end (node {end_name})"
        raise fault(cause, int(reached[-1]) if len(reached) else None)
    log_posterior = np.minimum(alpha[source] + score + beta[target] - arcs.spread(alpha[last]), 0.0)
    is_kept = log_posterior[order] > -np.inf
    order, kept = order[is_kept], arcs.where(is_kept)

    time = _node_times(graph, order, is_word, word, options.frame_shift)
    if not (np.abs(time) <= limits.SECONDS).all():
        raise fault(f"a time is past the limit of {limits.SECONDS:,.0f} seconds", None)
    vocabularies = Vocabularies.used(vocabulary, word, arcs)
    in_alphabet = vocabularies.own_places(word, arcs)
    order = order[kept.argsort(_visiting_keys(order, graph, nodes, in_alphabet, time, log_posterior))]

    source, target, score = source[order], target[order], score[order]
    start, end = (time[source], time[target]) if graph.spans is None else (span[order] for span in graph.spans)
    merit = score if graph.answer is None else np.where(graph.answer[order], 0.0, -1.0)
    return Lattices(
        identities,
        arcs=kept,
        nodes=nodes,
        vocabularies=vocabularies,
        assumed=assumed,
        vocabulary=vocabulary,
        is_word=is_word,
        node_names=graph.node_names,
        time=time,
        first=first - nodes.starts,
        last=last - nodes.starts,
        source=given.source[order],
        target=given.target[order],
        word=word[order],
        start=start,
        end=np.maximum(start, end),  # merged lattices have links that run backwards in time
        acoustic=graph.acoustic[order],
        language=graph.language[order],
        score=score,
        posterior=np.exp(log_posterior[order]),
        position=order - kept.spread(arcs.starts) if graph.position is None else graph.position[order],
        best_path=paths.best_path(source, target, merit, first, last, nodes.total),
        confidence=None if graph.confidence is None else graph.confidence[order],
        answered=graph.answer is not None,
        dropped=arcs.sizes - kept.sizes,
    )


def _side_by_side(graph: Graph, arcs: Ragged, nodes: Ragged) -> Graph:
    """With its nodes counted through the whole batch, so that one sweep serves every lattice."""
    before, first, last = arcs.spread(nodes.starts), graph.first + nodes.starts, graph.last + nodes.starts
    return replace(graph, source=graph.source + before, target=graph.target + before, first=first, last=last)


def _with_options(assumed: Assumptions, options: ReadOptions) -> Assumptions:
    chosen = {name: getattr(options, name) for name in assumed.scales if getattr(options, name) is not None}
    non_words = in_text(options.non_words) if assumed.from_text else options.non_words
    return replace(assumed, non_words=non_words, **chosen)


def _scores(graph: Graph, assumed: Assumptions, fault: _Fault) -> Floats:
    score = np.zeros(len(graph.source)) if graph.score is None else graph.score.copy()
    with np.errstate(all="ignore"):
        if graph.score is None:
            for scale, values in (assumed.acoustic_scale, graph.acoustic), (assumed.lm_scale, graph.language):
                if scale:
                    score += scale * values
        if assumed.word_penalty:
            pays = np.array([label not in _NULL_WORDS for label in graph.labels], np.bool_)[graph.label]
            score += pays * (assumed.word_penalty / assumed.header_scale)
    if not (fits := score <= limits.SCORE).all():
        raise fault("the arc's score is infinite, too large or not a number", int(fits.argmin()))
    score[score < -limits.SCORE] = -np.inf
    return score


def _node_times(graph: Graph, order: Ints, is_word: Flags, word: Ints, frame_shift: float) -> Floats:
    nodes = len(graph.node_names)
    if graph.time is not None:
        return graph.time
    if graph.frames is not None:
        frames, _ = paths.longest(order, graph.source, graph.target, graph.frames, np.zeros(nodes))
        return (frames * frame_shift).round(9)
    words = is_word[word].astype(np.float64)
    return paths.relative_positions(order, graph.source, graph.target, words, graph.first, graph.last, nodes)


def _visiting_keys(order: Ints, graph: Graph, nodes: Ragged, word: Ints, time: Floats, log_posterior: Floats) -> Ints:
    """They sort the arcs into topological order, earlier start first.

    The paper leaves ties open. The likelier arc goes first, then the shorter, then the first in the alphabet, so
    that the order of a file's lines and the numbers of its nodes do not shape the network.
    """
    # A node is ready at its own time, or just after its latest predecessor where a link has no length or runs back.
    ready, _ = paths.longest(order, graph.source, graph.target, np.full(len(word), TOLERANCE), time)
    in_turn, moment, key = nodes.argsort(ready), np.zeros(len(time), np.int64), np.empty(len(order), np.int64)
    moment[in_turn[1:]] = (ready[in_turn[1:]] != ready[in_turn[:-1]]).cumsum()
    _sort_keys(order, graph.source, graph.target, word, moment, log_posterior, key)
    return key


@kernel
def _sort_keys(
    order: Ints, source: Ints, target: Ints, word: Ints, moment: Ints, log_posterior: Floats, key: Ints
) -> None:
    # The four keys are the digits of one integer, most significant first: one sort is quicker than a lexsort's four.
    for place, arc in enumerate(order):
        begins = moment[source[arc]]
        unlikely = int(min(log_posterior[arc] * -16, 2**12 - 1))  # in sixteenths of a nat
        length = min(moment[target[arc]] - begins, 2**12 - 1)
        key[place] = begins << 40 | unlikely << 28 | length << 16 | word[arc] & (2**16 - 1)


def _cycle(graph: Graph, order: Ints, fault: _Fault) -> InputError:
    import networkx

    # Each node left unsorted is entered by an unsorted arc, so following one such arc back from each must loop.
    stuck = np.setdiff1d(np.arange(len(graph.source)), order)
    entry = np.full(len(graph.node_names), -1)
    entry[graph.target[stuck]] = stuck
    back, node = networkx.DiGraph(), int(graph.source[stuck[0]])
    while not back.has_node(node) or not back.out_degree(node):
        back.add_edge(node, node := int(graph.source[entry[node]]))
    loop = [here for here, _ in networkx.find_cycle(back, node)][::-1]
    lowest = loop.index(min(loop))
    loop = loop[lowest:] + loop[: lowest + 1]
    names = [str(name) for name in graph.node_names[loop[:12]]] + ["…"] * (len(loop) > 12)
    return fault(f"the lattice has a cycle: nodes {' → '.join(names)}", int(entry[loop[-1]]))
