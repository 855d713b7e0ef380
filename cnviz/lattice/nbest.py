"""An n-best list, whatever wrote it, and the one way from it to a lattice."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cnviz import limits
from cnviz.lattice.assemble import assemble
from cnviz.lattice.graph import NULL, Graph
from cnviz.lattice.model import Assumptions, Lattice
from cnviz.lattice.timing import Span, aligned, counterparts, filled, with_room
from cnviz.read_options import NON_WORDS, ReadOptions
from cnviz.text import bare, fold

_MARKERS = frozenset(NON_WORDS)
_LEAD = 0.2
"""Seconds of the silence before a segment that are left for words which an untimed hypothesis puts first."""
_TIE = 1e-11
"""Taken off a log score for each rank, so that of two equal hypotheses the earlier is the likelier."""
_BEHIND = 0.01
"""How far a log weight that we made up is kept under the first answer's."""
_OWN_SCORES = ("log scores", "costs")


def check_words(number: int) -> None:
    """Raises ``ValueError`` for more than one utterance may hold."""
    if number > limits.LIST_WORDS:
        raise ValueError(f"it is over the limit of {limits.LIST_WORDS:,} words in one utterance's hypotheses")


class ListWord(NamedTuple):
    text: str
    start: float | None = None
    end: float | None = None
    """Seconds from the start of the recording."""
    confidence: float | None = None


class Hypothesis(NamedTuple):
    words: Sequence[ListWord]
    score: float | None = None
    """A natural log probability, up to a constant. Unless all in its segment have one, each weighs 1 over its rank."""

    @classmethod
    def of(cls, text: str, score: float | None = None) -> Hypothesis:
        words = text.split(maxsplit=limits.LIST_WORDS)
        check_words(len(words))
        return cls(list(map(ListWord, words)), score)


class Segment(NamedTuple):
    """Rival hypotheses for one stretch of speech, best first. Its times serve words that have none."""

    hypotheses: Sequence[Hypothesis]
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True)
class NBest:
    """One utterance: consecutive segments, each independent of the others."""

    segments: Sequence[Segment]
    scores: str = "log scores"
    """What the scores were made from: a key of ``POSTERIORS``."""
    advice: str = ""
    """How to get alternatives from this recogniser; shown if there are none."""


def to_lattice(nbest: NBest, id: str, file: str = "", options: ReadOptions | None = None) -> Lattice:
    """A lattice whose paths are exactly the hypotheses, with their probabilities."""
    return assemble(to_graph(nbest), options or ReadOptions(), id, file)


def to_graph(nbest: NBest, format: str = "nbest") -> Graph:
    """Its best path is each segment's first hypothesis."""
    own_scores = nbest.scores in _OWN_SCORES
    segments = [segment._replace(hypotheses=_distinct(segment.hypotheses, own_scores)) for segment in nbest.segments]
    segments = [segment for segment in segments if any(hypothesis.words for hypothesis in segment.hypotheses)]
    times = _kind_of_times(segments)
    arcs = _Arcs()
    for segment, (start, end) in zip(segments, _bounds(segments, times), strict=True):
        arcs.add_segment(segment.hypotheses, start, end, timed=times != "none")

    columns = np.array(arcs.rows, np.float64).reshape(-1, 5).T.copy()
    source, target, label = columns[:3].astype(np.int64)
    score, confidence = columns[3:]
    if any(len(segment.hypotheses) > 1 for segment in segments):
        scored = any(len(segment.hypotheses) > 1 and _scored(segment.hypotheses) for segment in nbest.segments)
        posteriors, advice = nbest.scores if scored else "ranks", ""
    else:
        rated = any(word.confidence is not None for segment in segments for word in segment.hypotheses[0].words)
        posteriors, advice = "confidences" if rated else "unscored", nbest.advice
    assumed = Assumptions(format, times, posteriors, advice=advice)
    if not segments:
        return Graph.empty(assumed)
    time = np.array(arcs.time)
    nodes, zeros = np.arange(len(time)), np.zeros(len(source))
    graph = Graph(assumed, nodes, 0, arcs.last, source, target, label, list(arcs.labels), score, zeros)
    graph.time = time / time.max() if times == "none" else time
    graph.confidence = confidence if (confidence < 1).any() else None
    if any(_first_is_rivalled(segment.hypotheses) for segment in segments):
        graph.answer = np.isin(np.arange(len(source)), arcs.answer)
    return graph


def tidied(words: Sequence[ListWord]) -> list[ListWord]:
    """Without the punctuation around and between them. An item that holds several words is split."""
    found = []
    for word in words:
        if word.text.isalnum() and word.text.isascii():
            found.append(word)
            continue
        texts = [kept for text in word.text.split() if (kept := text if text in _MARKERS else bare(text))]
        if texts == [word.text]:
            found.append(word)
        elif word.start is None or word.end is None or len(texts) < 2:
            found += [word._replace(text=text) for text in texts]
        else:
            spans = filled(texts, [None] * len(texts), word.start, word.end)
            found += [ListWord(text, *span, word.confidence) for text, span in zip(texts, spans, strict=True)]
    return found


def _scored(hypotheses: Sequence[Hypothesis]) -> bool:
    return all(hypothesis.score is not None for hypothesis in hypotheses)


def _first_is_rivalled(hypotheses: Sequence[Hypothesis]) -> bool:
    first, *others = (hypothesis.score or 0.0 for hypothesis in hypotheses)
    return any(score > first - 1e-6 for score in others)


def _distinct(hypotheses: Sequence[Hypothesis], own_scores: bool) -> list[Hypothesis]:
    """Each with a score. Those that differ only in case or punctuation become the first of them, and add up.

    Weights that are not the recogniser's own never overturn its first answer.
    """
    scored = _scored(hypotheses)
    found: dict[tuple[str, ...], tuple[list[ListWord], float]] = {}
    for rank, hypothesis in enumerate(hypotheses, 1):
        words = tidied(hypothesis.words)
        score = hypothesis.score if scored and hypothesis.score is not None else -math.log(rank)
        key = tuple(fold(word.text) for word in words)
        found[key] = (found[key][0], _log_add(found[key][1], score)) if key in found else (words, score)
    if len(found) > 1 and not (scored and own_scores):
        first, *others = found
        most = found[first][1] - _BEHIND
        found |= {key: (found[key][0], min(found[key][1], most)) for key in others}
    best = max((score for _, score in found.values()), default=0.0)
    return [Hypothesis(words, score - best - _TIE * rank) for rank, (words, score) in enumerate(found.values())]


def _log_add(one: float, other: float) -> float:
    return max(one, other) + math.log1p(math.exp(-abs(one - other)))


def _span(word: ListWord) -> Span | None:
    return None if word.start is None or word.end is None else (word.start, word.end)


def _spans(segment: Segment) -> list[Span]:
    return [span for hypothesis in segment.hypotheses for word in hypothesis.words if (span := _span(word))]


def _kind_of_times(segments: list[Segment]) -> str:
    """A key of ``TIMES``."""
    without = [segment for segment in segments if not _spans(segment)]
    if not segments or any(segment.end is None for segment in without):
        return "none"
    return "segments" if without else "words"


def _bounds(segments: list[Segment], times: str) -> Iterator[Span]:
    """Each segment's start and end. With no times, a word of the longest hypothesis counts as one."""
    end = 0.0
    for segment in segments:
        if times == "none":
            start, end = end, end + max(len(hypothesis.words) for hypothesis in segment.hypotheses)
        else:
            spans = _spans(segment)
            own = (end if segment.start is None else segment.start), segment.end or 0.0
            first, last = (min(span[0] for span in spans), max(span[1] for span in spans)) if spans else own
            if spans and not all(any(map(_span, hypothesis.words)) for hypothesis in segment.hypotheses):
                first -= _LEAD
            start, end = max(end, first), max(end, first, last)
        yield start, end


class _Step(NamedTuple):
    """An arc of one path. It starts where the one before it ends."""

    label: str
    end: float
    confidence: float = 1.0


def _paths(hypotheses: Sequence[Hypothesis], start: float, end: float, timed: bool) -> Iterator[list[_Step]]:
    """Each hypothesis as arcs that fill the time from start to end, pauses included."""
    first_spans: list[Span] = []
    spelling: dict[tuple[str, float], str] = {}
    sentences = [[fold(word.text) for word in hypothesis.words] for hypothesis in hypotheses]
    first = next(filter(None, sentences), [])
    own_spans = [[_span(word) if timed else None for word in hypothesis.words] for hypothesis in hypotheses]
    places = [] if all(map(any, own_spans)) else [counterparts(words, first) for words in sentences]
    for rank, (hypothesis, words, own) in enumerate(zip(hypotheses, sentences, own_spans, strict=True)):
        if any(own) or not words:
            spans = filled(words, own, start, end)
        elif first_spans:
            spans = aligned(words, places[rank], first_spans, (start, end))
        else:
            spans = with_room(words, zip(sentences, places, strict=True), start, end)
        first_spans = first_spans or spans
        path, now = [], start
        for word, folded, (begins, ends) in zip(hypothesis.words, words, spans, strict=True):
            if begins > now + 1e-6:
                path.append(_Step(NULL, now := min(begins, end)))
            now = min(max(now, ends), end)
            confidence = word.confidence if word.confidence is not None and len(hypotheses) == 1 else 1.0
            path.append(_Step(spelling.setdefault((folded, now), word.text), now, confidence))
        if end > now + 1e-6 or not path:
            path.append(_Step(NULL, end))
        yield path


@dataclass
class _Arcs:
    """A lattice as it grows, a segment at a time."""

    time: list[float] = field(default_factory=lambda: [0.0])
    labels: dict[str, int] = field(default_factory=dict)
    rows: list[tuple[int, int, int, float, float]] = field(default_factory=list)
    """Source, target, label, log probability and confidence."""
    last: int = 0
    answer: list[int] = field(default_factory=list)
    """The rows of the first hypotheses."""

    def add_segment(self, hypotheses: Sequence[Hypothesis], start: float, end: float, timed: bool) -> None:
        """Paths share their beginnings in a tree. Nodes with the same continuations, equally likely, then merge."""
        if start > self.time[self.last]:
            self.answer.append(len(self.rows))
            self._add(self.last, pause := self._node(start), _Step(NULL, start), 0.0)
            self.last = pause
        children: list[dict[_Step, int]] = [{}]
        time, weight = [start], [-math.inf]
        for hypothesis, path in zip(hypotheses, _paths(hypotheses, start, end, timed), strict=True):
            here, score = 0, hypothesis.score or 0.0
            weight[0] = _log_add(weight[0], score)
            for place, step in enumerate(path, 1):
                if place < len(path) and step in children[here]:
                    here = children[here][step]
                    weight[here] = _log_add(weight[here], score)
                    continue
                # A last arc is marked by an infinite end, since another path may go on from the same word.
                children[here][step if place < len(path) else step._replace(end=math.inf)] = len(children)
                here = len(children)
                children.append({})
                time.append(step.end)
                weight.append(score)

        final = self._node(end)
        node, known = [final] * len(children), dict[object, int]()
        rows: dict[int, dict[_Step, int]] = {}
        for here in reversed(range(len(children))):
            if not children[here]:
                continue
            leaving = [(step, node[child], weight[child] - weight[here]) for step, child in children[here].items()]
            future = time[here], frozenset((step, to, round(score, 9)) for step, to, score in leaving)
            if here == 0 or future not in known:
                known[future] = self._node(time[here]) if here else self.last
                rows[known[future]] = {step: row for row, step in enumerate(children[here], len(self.rows))}
                for step, to, score in leaving:
                    self._add(known[future], to, step, score)
            node[here] = known[future]
        here = 0
        while children[here]:  # the first hypothesis made each node's first child
            step, child = next(iter(children[here].items()))
            self.answer.append(rows[node[here]][step])
            here = child
        self.last = final

    def _node(self, time: float) -> int:
        self.time.append(time)
        return len(self.time) - 1

    def _add(self, source: int, target: int, step: _Step, score: float) -> None:
        label = self.labels.setdefault(step.label, len(self.labels))
        self.rows.append((source, target, label, score, step.confidence))
